import io
import socket
import tempfile

import pytest
from fastapi.testclient import TestClient
from PIL import Image

from castlist.review import searching
from castlist.review.server import application

ORIGIN = "http://127.0.0.1:8000"


@pytest.fixture
def client(album):
    return TestClient(application(album.catalog, "token"), base_url=f"{ORIGIN}/token/")


def file_number(client, album, name):
    rows = client.get(f"api/people/{album.row(name).person}/rows").json()["items"]
    return next(row["file"] for row in rows if row["fileName"] == name)


def test_only_the_page_itself_is_answered(client, album):
    before = album.state()
    refused = [
        client.get(f"{ORIGIN}/"),
        client.get(f"{ORIGIN}/api/people"),
        client.get(f"{ORIGIN}/tokens/api/people"),
        client.get(f"{ORIGIN}/tökën/main.js"),
        client.get("api/people", headers={"host": "127.0.0.1.example.org:8000"}),
        client.post("api/confirm", json={}, headers={"origin": "http://127.0.0.1:9000"}),
        client.post("api/confirm", json={}, headers={"origin": "null"}),
    ]
    assert [answer.status_code for answer in refused] == [403] * len(refused)
    assert album.state() == before
    for answer in (client.get(""), client.get("api/people"), client.get("api/files/1/picture")):
        assert answer.headers["cache-control"] == "no-store"
        assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert client.post("api/confirm", json={"seen": []}, headers={"origin": ORIGIN}).json()["rows"]


def test_files_are_served_by_number_alone(client, album):
    photo, sound = (file_number(client, album, name) for name in ("a0.jpg", "r0.opus"))
    picture = Image.open(io.BytesIO(client.get(f"api/files/{photo}/picture").content))
    assert picture.size == Image.open(album.folder / "a0.jpg").size
    part = client.get(f"api/files/{sound}/original", headers={"range": "bytes=4-9"})
    assert part.content == (album.folder / "r0.opus").read_bytes()[4:10]
    assert client.get("api/files/9999/original").status_code == 409
    assert client.get("api/files/names.csv/original").status_code == 400
    assert client.get("%2e%2e/server.py").status_code == 404

    (album.folder / "r0.opus").write_text("no longer a recording")
    for path in ("original", "preview?start=0"):
        assert client.get(f"api/files/{sound}/{path}").json()["detail"].startswith("r0.opus: ")
    (album.folder / "a0.jpg").unlink()
    assert client.get(f"api/files/{photo}").json()["trouble"].startswith("this file is missing")


def test_a_sample_is_limited_and_not_kept(client, album, monkeypatch, tmp_path):
    def search(suffix, content):
        return client.put("api/searches/1", params={"name": f"who{suffix}"}, content=content)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    photo = (album.folder / "b3.jpg").read_bytes()
    assert search(".JPG", photo).is_success
    assert client.get("api/searches/1").json()["answers"][0]["hits"][0]["name"] == "Tony Blair"
    assert search(".jpg", b"junk").json()["detail"].startswith("damaged")
    assert search(".jpg/../a", photo).status_code == 400
    monkeypatch.setattr(searching, "MAX_UPLOAD_BYTES", 100)
    assert search(".jpg", photo).status_code == 413
    assert not list(tmp_path.iterdir())


def test_a_wrong_decision_gets_its_cause(client):
    assert (
        "1 to 200"
        in client.post("api/name", json={"person": "p1", "name": " ", "seen": []}).json()["detail"]
    )
    assert client.post("api/split", json={"ids": [], "seen": []}).status_code == 400
    assert "no decision" in client.post("api/undo", json={"number": 7}).json()["detail"]
    assert "seen" in client.post("api/ignore", json={"person": "p1"}).json()["detail"]


def test_deciding_goes_on_during_a_scan(client, album):
    Image.open(album.folder / "b0.jpg").rotate(3).save(album.folder / "new.jpg")
    row, answers = album.row("a0.jpg"), []

    def meanwhile(what, done, total):
        if what == "linking" and not done:
            answers.append(client.get("api/status").json()["labelling"] > 0)
            answers.append(client.get("api/questions").status_code)
            body = {"names": {row.id: "Ada Okafor"}, "wrong": [], "seen": []}
            answers.append(client.post("api/answer", json=body).status_code)

    album.label(progress=meanwhile)
    assert answers == [True, 200, 200]
    assert (album.row("a0.jpg").name, album.row("new.jpg").name) == ("Ada Okafor", "Tony Blair")


def test_the_command_names_what_stops_it(album, command, tmp_path):
    assert "no catalog" in command("review", cwd=tmp_path, status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = ("--port", taken.getsockname()[1], "--catalog", album.catalog.path)
        assert "another --port" in command("review", *options, status=1).stderr
