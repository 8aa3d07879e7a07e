"""The programs that benchmarks/photos.py sets beside castlist. Each prints its faces as JSON.

    python photo_peers.py loop LIST MODELS [SIDE]     OpenCV's YuNet and ONNX Runtime, all cores
    python photo_peers.py opencv LIST MODELS [SIDE]   OpenCV's YuNet and SFace, a process per core
    python photo_peers.py face_recognition LIST       that package, a process per core

LIST has a photo's path on each line. None imports castlist, groups faces or stores anything.
"""

import json
import os
import sys
from functools import cache, partial
from pathlib import Path


def cores():
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def tables_of(folder):
    import tomllib

    tables = tomllib.loads(Path(folder, "models.toml").read_text(encoding="utf-8"))
    return tables["face_detector"], tables["face_embedder"]


def yunet(folder):
    import cv2

    finder = tables_of(folder)[0]
    threshold = finder["preprocessing"]["threshold"]
    return cv2.FaceDetectorYN.create(str(Path(folder, finder["file"])), "", (32, 32), threshold)


def find(detector, image, side):
    """The picture, shrunk to `side`; and OpenCV's row for each face in it."""
    import cv2

    if side and (scale := int(side) / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    detector.setInputSize(image.shape[1::-1])
    faces = detector.detect(image)[1]
    return image, [] if faces is None else faces


def report(image, faces):
    return [[*(face[:4] / (image.shape[1::-1] * 2)).tolist(), float(face[14])] for face in faces]


def on_all_cores(work, paths):
    from multiprocessing import Pool

    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with Pool(cores()) as pool:
        return pool.map(work, paths, chunksize=4)


def loop(paths, folder, side=None):
    """What the two libraries' own documentation leads one to write, on castlist's model files."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import cv2
    import numpy as np
    import onnxruntime

    cv2.setNumThreads(cores())
    detector, embedder = yunet(folder), tables_of(folder)[1]
    feed = embedder["preprocessing"]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores()
    # Left to spin between calls, these threads would take the cores from OpenCV's.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(Path(folder, embedder["file"]), options)
    port, template = session.get_inputs()[0], np.float32(feed["template"])
    for path in paths:
        image, faces = find(detector, cv2.imread(path), side)
        if not len(faces):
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
        yield report(image, faces)


@cache
def opencv_models(folder):
    import cv2

    cv2.setNumThreads(1)
    sface = Path(folder, tables_of(folder)[1]["file"])
    return yunet(folder), cv2.FaceRecognizerSF.create(str(sface), "")


def opencv_faces(folder, side, path):
    import cv2

    detector, recogniser = opencv_models(folder)
    form = cv2.IMREAD_REDUCED_COLOR_2 if side else cv2.IMREAD_COLOR
    image, faces = find(detector, cv2.imread(path, form), side)
    for face in faces:
        recogniser.feature(recogniser.alignCrop(image, face))
    return report(image, faces)


def opencv(paths, folder, side=None):
    """OpenCV's own sample of the two models, in a pool, which is faster than its own threads.

    With `side` the photos are taken to be a camera's, and are decoded at half their size.
    """
    return on_all_cores(partial(opencv_faces, folder, side), paths)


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
    return on_all_cores(recognise, paths)


if __name__ == "__main__":
    peer, listing, *arguments = sys.argv[1:]
    run = {"loop": loop, "opencv": opencv, "face_recognition": face_recognition_pool}[peer]
    json.dump(list(run(Path(listing).read_text().splitlines(), *arguments)), sys.stdout)
