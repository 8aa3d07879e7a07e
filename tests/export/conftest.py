import json
import subprocess

import pytest


@pytest.fixture(scope="session")
def exiftool(program):
    """Run exiftool and, for `-json`, give each file's tags by the file's name."""
    path = program("exiftool")

    def run(*arguments):
        done = subprocess.run([path, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        if "-json" not in arguments:
            return done.stderr
        return {tags.pop("SourceFile").split("/")[-1]: tags for tags in json.loads(done.stdout)}

    return run
