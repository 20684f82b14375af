from pathlib import Path
from typing import Annotated

from typer import Option

from idsvmr.cli.common.files import check_figure_output, load_model
from idsvmr.cli.common.options import Model
from idsvmr.cli.common.terminal import progress_bar


def plot(
    path: Model,
    output: Annotated[Path, Option("-o", "--output", metavar="FIGURE", help="A .png, .svg or .pdf file.")],
) -> None:
    """Draw a model and its rows, with S, E and O marked.

    One input gives the curve and its tube, and two give the surface. More give each row's leave-one-out
    prediction against its actual value.

    Example:
      idsvmr plot sales.svm -o sales.png
    """
    from idsvmr.base import plots
    from idsvmr.tables.figures.model import figure_of

    check_figure_output(output, [path])
    model = load_model(path)
    with progress_bar() as show:
        plots.save(figure_of(model.table_state, show), output)
