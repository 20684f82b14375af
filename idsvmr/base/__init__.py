"""What every other part may use: array types, progress, compiling, messages, safe text and drawing."""

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.declaring import Setting, Values, check, declarations, named_numbers, setting
from idsvmr.base.options import Message, Option, OptionError, one_or_many, worded
from idsvmr.base.progress import Progress, WorkContext, blas_on_one_thread
from idsvmr.base.text import (
    SET_NAMES,
    SYMBOLS,
    counted,
    duration,
    folded,
    label_text,
    number_text,
    printable,
    rounded,
    shortened,
    shown,
    spreadsheet_text,
    value_text,
)
