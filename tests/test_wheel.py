import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_source_and_data_file_and_needs_no_pytorch(tmp_path):
    [built] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(built) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
        metadata = next(name for name in wheel.namelist() if name.endswith("/METADATA"))
        needs = [line for line in wheel.read(metadata).splitlines() if b"Requires-Dist" in line]
    files = (path for path in (ROOT / "src/recvet").rglob("*") if "__pycache__" not in path.parts)
    assert held == {path.relative_to(ROOT / "src").as_posix() for path in files if path.is_file()}
    [torch] = (line for line in needs if b"torch" in line)
    assert b"extra == 'train'" in torch
