import subprocess

import pytest


@pytest.fixture
def encode(program, tmp_path):
    """Make a file in `tmp_path` with ffmpeg, from options that hold no spaces."""

    def run(name, options):
        call = [program("ffmpeg"), "-nostdin", "-v", "error", *options.split(), f"file:{name}"]
        subprocess.run(call, check=True, cwd=tmp_path)
        return tmp_path / name

    return run
