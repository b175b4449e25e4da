"""The `whilom` command. Each module adds a group of commands, and imports what they need only when run."""

import pkgutil
import sys
from importlib import import_module

from ..kg.errors import WhilomError
from .frame import app
from .output import complain

_FIRST = ("demo", "writing", "importing", "reading", "editing", "forgetting", "versions", "store")
_present = [module.name for module in pkgutil.iter_modules(__path__)]
for _name in (*(name for name in _FIRST if name in _present), *_present):
    import_module(f".{_name}", __name__)


def main() -> None:
    try:
        app(prog_name="whilom")
    except WhilomError as error:
        complain(error)
        sys.exit(1)
