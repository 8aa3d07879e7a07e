"""Model folders, catalogs and joint models that a release made go on working."""

from embedders import dlib_fixture  # noqa: F401

from castlist.models.folder import Models


def test_a_listing_that_asks_for_retired_rewrites_gives_the_same_model(dlib_folder, tmp_path):
    listing = (dlib_folder / "models.toml").read_text()
    retired = '[face_embedder]\nwinograd = true\nint8 = "pictures"\n'
    (tmp_path / "models.toml").write_text(listing.replace("[face_embedder]\n", retired))
    assert Models(tmp_path).spec("face_embedder") == Models(dlib_folder).spec("face_embedder")
