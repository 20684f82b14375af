"""How Weka spells the library's options."""

from idsvmr.base.options import worded


def in_weka_terms(said: str | BaseException) -> str:
    """A note or an error from the library, with its options as Weka spells them."""
    return worded(said, lambda option: f"-{spelled(option.name)}")


def spelled(name: str) -> str:
    return name.replace("_", "-")
