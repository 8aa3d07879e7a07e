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
