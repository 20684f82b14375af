from typer import TyperException

from idsvmr.base import value_text
from idsvmr.cli.common import reports
from idsvmr.cli.common.files import changing
from idsvmr.cli.common.flags import flag
from idsvmr.cli.common.options import Json, Model, SettingOptions


def retune(path: Model, options: SettingOptions, as_json: Json = False) -> None:
    """Change C, epsilon, the kernel or the scaling of a model.

    Settings that are not given stay as they are.

    Examples:
      idsvmr retune sales.svm -C 20
      idsvmr retune sales.svm --epsilon 0.05 --gamma 2
    """
    if not (settings := options.given()):
        raise TyperException("give a setting to change, such as -C 20.")
    with changing(path) as model:
        before = model.table_state
        if foreign := before.of_other_tasks(settings):
            raise ValueError(f"a model for {before.state.settings.task} has no {flag(foreign[0])}")
        model.retune(**settings)
    old = vars(before.settings)
    changes = (
        f"{name}: {value_text(old[name], 15)} -> {value_text(it, 15)}" for name, it in settings.items()
    )
    reports.report_change(before, model.table_state, as_json, *changes, **settings)
