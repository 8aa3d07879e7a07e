"""What a whole command costs."""

import json
import os
import subprocess
import sys
import time

CASTLIST = (sys.executable, "-m", "castlist")
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
UNSET = (*THREAD_LIMITS, "PYTHONDONTWRITEBYTECODE")


def timed(*call):
    """The command's output, and its wall seconds, CPU seconds and largest process's megabytes.

    It may use every core, and keep bytecode as installed programs do, whatever this shell has set.
    """
    environment = {key: value for key, value in os.environ.items() if key not in UNSET}
    # A process's peak memory starts at its parent's, so the parent has to be a small one.
    through = sys.executable, "-S", __file__, *map(str, call)
    done = subprocess.run(through, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        sys.exit(f"{call} failed: {done.stderr}")
    return done.stdout, json.loads(done.stderr.splitlines()[-1])


def quickest(*call, runs=5):
    """The cost of a short command, at its best of several runs."""
    return min((timed(*call)[1] for _ in range(runs)), key=lambda cost: cost["seconds"])


def main(call):
    """Run the command, and add its cost to what it wrote on standard error."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(call[0], call, os.environ), 0)
    cost = {
        "seconds": round(time.perf_counter() - start, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "megabytes": round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)),
    }
    print("", json.dumps(cost), sep="\n", file=sys.stderr)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
