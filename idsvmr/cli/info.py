from idsvmr.cli.common import reports
from idsvmr.cli.common.files import load_model
from idsvmr.cli.common.options import Json, Model


def info(path: Model, as_json: Json = False) -> None:
    """Describe a model.

    Example:
      idsvmr info sales.svm
    """
    reports.report_model(load_model(path).table_state, as_json)
