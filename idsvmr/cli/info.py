from idsvmr.cli.common import reports
from idsvmr.cli.common.files import load_model
from idsvmr.cli.common.options import Json, Model
from idsvmr.cli.common.terminal import report


def info(path: Model, as_json: Json = False) -> None:
    """Describe a model.

    Example:
      idsvmr info sales.svm
    """
    fitted = load_model(path).table_state
    report(reports.model_facts(fitted), reports.model_lines(fitted) + reports.model_notes(fitted), as_json)
