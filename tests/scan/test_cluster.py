import socket

import pytest
from albums import Album
from distributed import LocalCluster

from castlist import CastlistError, Catalog
from castlist.scan import pools


def test_a_cluster_that_loses_a_worker_gives_the_same_catalog(album, model_folder, tmp_path):
    remote = Album(album.folder, Catalog(tmp_path / "remote.db", model_folder))
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        victims = [cluster.workers[0].process.process]

        def kill_one(what, done, total):
            if done and victims:
                victims.pop().kill()

        summary = remote.label(
            manifest=album.folder / "names.csv",
            scheduler=cluster.scheduler_address,
            progress=kill_one,
        )
    assert (summary.problems, victims) == ((), [])
    assert remote.state() == album.state()


def test_a_scheduler_that_does_not_answer(album, model_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as unheard, pytest.raises(CastlistError, match="cannot use the scheduler"):
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        Catalog(tmp_path / "c.db", model_folder).label(album.folder, scheduler=address)
