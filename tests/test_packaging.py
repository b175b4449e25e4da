import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import whilom
import whilom.extract

ROOT = Path(__file__).parent.parent
LOWER_LAYERS = ("kg", "extract", "retrieval", "benchmarks")


def source_files(folder):
    found = (Path(parent, name) for parent, _, names in os.walk(ROOT / folder) for name in names)
    return {path.relative_to(ROOT).as_posix() for path in found if "__pycache__" not in path.parts}


def test_every_exported_name_exists():
    for package in (whilom, whilom.extract):
        assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__


@pytest.mark.full
def test_the_wheel_holds_every_file_and_runs_beside_modules_that_share_its_names(tmp_path):
    source, site, work = tmp_path / "source", tmp_path / "site", tmp_path / "work"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", tmp_path, source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(site)
    assert packed == source_files("whilom") | {
        f"whilom/{f}" for layer in LOWER_LAYERS for f in source_files(layer)
    }

    work.mkdir()
    for name in LOWER_LAYERS:
        (work / f"{name}.py").write_text("raise SystemExit('the wrong module was imported')")
    script = "import whilom.cli; print(whilom.__file__); whilom.cli.main()"
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(
        [sys.executable, "-c", script, "demo"], cwd=work, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(site)) and "Porto" in done.stdout
