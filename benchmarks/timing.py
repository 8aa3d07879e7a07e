"""What a whole command costs."""

import os
import subprocess
import sys
import tempfile
import time

import psutil

CASTLIST = (sys.executable, "-m", "castlist")
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
UNSET = (*THREAD_LIMITS, "PYTHONDONTWRITEBYTECODE")


def timed(*call):
    """The command's output, and its wall seconds, CPU seconds and largest process's megabytes.

    It may use every core, and keep bytecode as installed programs do, whatever this shell has set.
    """
    environment = {key: value for key, value in os.environ.items() if key not in UNSET}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, call)], stdout=output, stderr=messages, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            sys.exit(f"{call} failed: {messages.read()}")
        return output.read(), {
            "seconds": round(wall, 2),
            "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
            "megabytes": round(usage.ru_maxrss / (2**20 if psutil.MACOS else 2**10)),
        }


def quickest(*call, runs=5):
    """The cost of a short command, at its best of several runs."""
    return min((timed(*call)[1] for _ in range(runs)), key=lambda cost: cost["seconds"])
