"""Reading chat histories as people have them. `Memory.import_history` is the way in."""

from .formats import Format
from .history import import_history
from .report import ImportReport, Problem
from .times import DateOrder

__all__ = ["DateOrder", "Format", "ImportReport", "Problem", "import_history"]
