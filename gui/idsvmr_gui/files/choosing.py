"""What the dialog that opens a table offers at first, and the settings that its answers stand for."""

import sys
from collections.abc import Collection
from dataclasses import replace

from idsvmr.io.table import Table, TableError
from idsvmr.tables.encoding.labels import labellings_of
from idsvmr.tables.roles import schema_of
from idsvmr.tables.rows import SET_ASIDE
from idsvmr.tables.settings import TableSettings


def usual_target(table: Table) -> str | None:
    """None if the table model would ask for one."""
    try:
        return schema_of(table, TableSettings()).target
    except TableError:
        return None


def set_aside(table: Table, settings: TableSettings) -> set[str]:
    """The columns that the table model would not learn from, of its own accord."""
    try:  # the task changes no role, and any column can be read as classes
        rows = schema_of(table, replace(settings, task="classification")).rows(table).labelled()
    except TableError:  # which is told when the table is learned
        return set()
    labellings = labellings_of(rows.take(rows.weights > 0), settings.input, sys.maxsize)
    free_text = {rows.columns[i].name for i, each in labellings.items() if not each.labels}
    return free_text | {column.name for column in rows.columns if column.role in SET_ASIDE}


def learning_from(table: Table, settings: TableSettings, inputs: Collection[str]) -> TableSettings:
    """Settings that learn from just these columns, and overrule the table model only where they must.

    That may take several passes: once one column of dates is an input, another may date the rows.
    """
    others = [name for name in table.frame.columns if name != settings.target]
    while True:
        aside, settled = set_aside(table, settings), {*settings.input, *settings.ignore}
        wrong = [name for name in others if name not in settled and (name in inputs) == (name in aside)]
        if not wrong:
            return settings
        forced = (*settings.input, *(name for name in wrong if name in inputs))
        ignored = (*settings.ignore, *(name for name in wrong if name not in inputs))
        settings = replace(settings, input=forced, ignore=ignored)
