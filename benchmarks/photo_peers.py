"""The programs that benchmarks/photos.py sets beside castlist. Each prints its faces as JSON.

    python photo_peers.py loop LIST MODELS [SIDE]     OpenCV's YuNet and ONNX Runtime, all cores
    python photo_peers.py face_recognition LIST       that package, a process per core

LIST has a photo's path on each line. Neither imports castlist, groups faces or stores anything.
"""

import json
import os
import sys
from pathlib import Path


def cores():
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def loop(paths, folder, side=None):
    """What the two libraries' own documentation leads one to write, on castlist's model files."""
    import tomllib

    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import cv2
    import numpy as np
    import onnxruntime

    tables = tomllib.loads(Path(folder, "models.toml").read_text(encoding="utf-8"))
    finder, embedder = tables["face_detector"], tables["face_embedder"]
    feed, threshold = embedder["preprocessing"], finder["preprocessing"]["threshold"]
    cv2.setNumThreads(cores())
    detector = cv2.FaceDetectorYN.create(str(Path(folder, finder["file"])), "", (32, 32), threshold)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores()
    # Left to spin between calls, these threads would take the cores from OpenCV's.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(Path(folder, embedder["file"]), options)
    port, template = session.get_inputs()[0], np.float32(feed["template"])
    for path in paths:
        image = cv2.imread(path)
        if side and (scale := int(side) / max(image.shape)) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        size = image.shape[1::-1]
        detector.setInputSize(size)
        faces = detector.detect(image)[1]
        if faces is None:
            yield []
            continue
        crops = []
        for face in faces:
            points = face[4:14].reshape(5, 2)
            matrix = cv2.estimateAffinePartial2D(points, template, method=cv2.LMEDS)[0]
            crops.append(cv2.warpAffine(image, matrix, (feed["size"],) * 2))
        batch = np.float32(crops)[..., :: -1 if feed["channels"] == "RGB" else 1]
        batch = ((batch - np.float32(feed["mean"])) / feed["deviation"]).transpose(0, 3, 1, 2)
        for part in np.split(batch, len(batch) if port.shape[0] == 1 else 1):
            session.run(None, {port.name: np.ascontiguousarray(part)})
        yield [[*(face[:4] / (size * 2)).tolist(), float(face[14])] for face in faces]


def recognise(path):
    import face_recognition

    image = face_recognition.load_image_file(path)
    places = face_recognition.face_locations(image)
    face_recognition.face_encodings(image, places)
    height, width = image.shape[:2]
    return [
        [left / width, top / height, (right - left) / width, (bottom - top) / height, 1.0]
        for top, right, bottom, left in places
    ]


def face_recognition_pool(paths):
    """Its default detector, spread over the cores as its own `--cpus` option does."""
    from multiprocessing import Pool

    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with Pool(cores()) as pool:
        return pool.map(recognise, paths, chunksize=4)


if __name__ == "__main__":
    peer, listing, *arguments = sys.argv[1:]
    run = {"loop": loop, "face_recognition": face_recognition_pool}[peer]
    json.dump(list(run(Path(listing).read_text().splitlines(), *arguments)), sys.stdout)
