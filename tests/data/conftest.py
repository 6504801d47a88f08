from pathlib import Path

import pytest


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Write a file in the working folder, and return the relative path that messages show."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
