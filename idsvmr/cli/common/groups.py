"""Let commands share options: a parameter whose type is a dataclass stands for an option per field."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

from typer import TyperException
from typer.core import TyperCommand

_ONLY_ONCE = ("key", "rows", "target", "time", "weight")


class SectionedCommand(TyperCommand):
    """Lists options under their headings, which Typer itself does only with the slow help of rich."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer keeps only the last value of a repeated option. Refuse that where all were surely meant."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if option.name in _ONLY_ONCE and given.count(option) > 1:
                raise TyperException(f"{option.opts[0]} can be given only once.")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = f"{parameter.param_type_name.capitalize()}s"
                sections.setdefault(getattr(parameter, "rich_help_panel", None) or usual, []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def with_groups_spread(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give ``command`` the flat signature that Typer needs."""
    parameters = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in parameters.items() if is_dataclass(each.annotation)
    }

    def spread(**values: Any) -> Any:
        made = {
            name: group(**{field.name: values.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        return command(**made, **values)

    flat = [each for name, each in parameters.items() if name not in groups]
    flat += [each for group in groups.values() for each in inspect.signature(group).parameters.values()]
    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])
    vars(spread)["__signature__"] = signature
    spread.__annotations__ = {each.name: each.annotation for each in flat}
    return spread


def help_of(command: object) -> str:
    """Give the docstring, with the mark that keeps its examples from being rewrapped."""
    return (inspect.getdoc(command) or "").replace("\nExample", "\n\b\nExample")
