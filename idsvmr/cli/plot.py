from pathlib import Path
from typing import Annotated

from typer import Option

from idsvmr.cli.common.files import check_figure_output, load_model, working
from idsvmr.cli.common.options import Model


def plot(
    path: Model,
    output: Annotated[Path, Option("-o", "--output", metavar="FIGURE", help="A .png, .svg or .pdf file.")],
) -> None:
    """Draw a model and its rows, with S, E and O marked.

    One input gives the curve and its tube, two give the surface, and more give predicted against actual.

    Example:
      idsvmr plot sales.svm -o sales.png
    """
    from idsvmr.base import plots
    from idsvmr.tables.figures.model import figure_of

    check_figure_output(output, [path])
    model = load_model(path)
    with working(model):
        plots.save(figure_of(model.table_state), output)
