"""Where calls run: a process per core on this machine, or a Dask cluster."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

from castlist.core.cores import FEWER_COLLECTIONS
from castlist.core.errors import CastlistError, UsageError
from castlist.core.extras import require_extra
from castlist.models.cache import cache_folder

# Each library would otherwise start a thread per core in every worker.
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
# Loading a model is no leak, and a worker that is restarted for it has to load them all again.
_LEAK_LIMIT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
_CONNECT_SECONDS = 30


class Pool(Protocol):
    """Started by the first `submit`, and again by the first after `stop`."""

    @property
    def size(self) -> int:
        """How many calls can run at once."""

    def submit(self, call: Callable[[], Any]) -> Future[Any]: ...

    def stop(self) -> None:
        """Abandon every call that is running or waiting."""


def _become_worker(parent: int) -> None:
    """Leave Ctrl-C and all messages to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(FEWER_COLLECTIONS)
    # Decoders write warnings of their own, which name no file.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process started meanwhile inherits that, and so prints no traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # loky would start it, which lets the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class LocalPool:
    """Fresh interpreters, which need no `if __name__ == "__main__"` in the user's program."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._executor: Any = None

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        if self._executor is None:
            from loky import ProcessPoolExecutor

            # A temporary cache must be this process's: a worker is killed, and would leave its own.
            shared = {"CASTLIST_CACHE": str(cache_folder())}
            self._executor = ProcessPoolExecutor(
                self.size,
                initializer=_become_worker,
                initargs=(os.getpid(),),
                env=dict.fromkeys(_THREAD_LIMITS, "1") | _LEAK_LIMIT | shared,
            )
            with _ctrl_c_held_back():
                return self.submit(call)
        future: Future[Any] = self._executor.submit(call)
        return future

    def stop(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


class ClusterPool:
    """Dask's workers. The scheduler itself runs a call again when its worker dies."""

    def __init__(self, address: str) -> None:
        require_extra("cluster", "--scheduler", "distributed", error=UsageError)
        from distributed import Client

        self._connect = partial(Client, address, timeout=_CONNECT_SECONDS, set_as_default=False)
        self._address = address
        self._client: Any = None
        self._size, self._counted = 0, -float("inf")

    def _connected(self) -> Any:
        if self._client is None:
            try:
                self._client = self._connect()
                self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            except (OSError, RuntimeError, TypeError, ValueError) as error:
                self.stop()
                cause = str(error).partition("\n")[0]
                raise CastlistError(f"cannot use the scheduler {self._address}: {cause}") from None
        return self._client

    @property
    def size(self) -> int:
        """Counted again now and then, since workers come and go."""
        if time.monotonic() > self._counted + 10:
            self._size, self._counted = sum(self._connected().nthreads().values()), time.monotonic()
        return max(self._size, 1)

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = self._connected().get_executor(pure=False).submit(call)
        return future

    def stop(self) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None
