import os
import signal

from castlist.models.cache import cache_folder
from castlist.scan.pools import LocalPool


def test_a_workers_libraries_keep_to_one_thread(model_folder, monkeypatch):
    def threads():
        import cv2
        import numpy as np
        from threadpoolctl import threadpool_info

        from castlist.faces.detect import detect
        from castlist.models.folder import Models

        detect(Models(model_folder), np.zeros((64, 64, 3), np.uint8))
        return {cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpool_info())}

    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.setenv(name, "4")
    pool = LocalPool(1)
    try:
        assert pool.submit(threads).result() == {1}
    finally:
        pool.stop()


def test_ctrl_c_does_not_reach_a_worker_that_is_still_starting():
    pool = LocalPool(1)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a runner may ignore it
    try:
        first = pool.submit(os.getpid)
        (worker,) = pool._executor._processes
        os.kill(worker, signal.SIGINT)
        assert first.result() == worker
        assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])
    finally:
        signal.signal(signal.SIGINT, before)
        pool.stop()


def test_workers_share_the_stand_in_for_a_cache_that_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CASTLIST_CACHE", str(tmp_path / "file" / "cache"))
    pool = LocalPool(1)
    try:
        assert pool.submit(cache_folder).result() == cache_folder()
    finally:
        pool.stop()
