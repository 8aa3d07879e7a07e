"""The review page as a user gets it: the real command, and a real Chromium."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def reviewing(catalog):
    """Run `castlist review`, give its address, and stop it as Ctrl-C does."""
    call = [sys.executable, "-m", "castlist", "review", "--catalog", str(catalog)]
    with subprocess.Popen(
        call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
            messages = server.communicate(timeout=60)[1]
    assert (server.returncode, len(messages.splitlines())) == (0, 1), messages


def find_chromium(playwright):
    """The one on PATH, or else Playwright's own, or None."""
    installed = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    paths = filter(None, [*installed, playwright.chromium.executable_path])
    return next((path for path in paths if Path(path).exists()), None)
