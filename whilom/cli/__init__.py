"""The `whilom` command. Each module adds a group of commands, and imports what they need only when run."""

import sys
from importlib import import_module

from ..kg.errors import WhilomError
from .frame import app
from .output import complain

_GROUPS = """demo writing importing bulk reading editing forgetting versions store mcp serve
bench sample speed soak"""
"""In the order in which --help shows them."""

for _group in _GROUPS.split():
    import_module(f".{_group}", __name__)


def main() -> None:
    try:
        app(prog_name="whilom")
    except WhilomError as error:
        complain(error)
        sys.exit(1)
