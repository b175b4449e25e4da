import os

import pytest

# Set before any framework is imported, so that no trace leaves the machine whatever the shell has set.
os.environ.update(
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LANGSMITH_TRACING="false",
    LANGSMITH_TRACING_V2="false",
    LANGCHAIN_TRACING_V2="false",
    OTEL_SDK_DISABLED="true",
)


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
