import pytest


@pytest.fixture
def tools(memory):
    from whilom.adapters import MemoryTools

    return MemoryTools(memory, user_id="ana")


@pytest.fixture
def on_disk(tmp_path):
    """Whether any file of the `memory` fixture's store holds a word, in any case."""

    def holds(word):
        files = [path for path in (tmp_path / "store").rglob("*") if path.is_file()]
        assert files
        return any(word.lower().encode() in path.read_bytes().lower() for path in files)

    return holds
