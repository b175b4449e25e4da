import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def memory(tmp_path):
    from whilom import Memory

    with Memory(tmp_path / "store", save_graphs=False) as opened:
        yield opened
