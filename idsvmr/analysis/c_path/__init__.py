"""The whole path of solutions between two values of C (sections 4 and 5.2 of the first paper).

`following` traces a move of C, `pieces` turns its steps into the path that fresh fits lie on, and a `CPath`
answers questions about that.
"""

from idsvmr.analysis.c_path.following import path_of
from idsvmr.analysis.c_path.result import CPath
