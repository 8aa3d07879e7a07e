import sys

import pytest

from castlist.cli.app import app
from castlist.core.errors import CastlistError


@pytest.mark.parametrize(
    ("words", "package", "extra"),
    [
        ("evaluate links a a --plot b.png", "matplotlib", "plots"),
        ("evaluate pairs a --report b.html", "matplotlib", "plots"),
        ("evaluate pairs a --report b.html", "sklearn", "plots"),
        ("label . --scheduler nowhere", "distributed", "cluster"),
    ],
)
def test_a_missing_extra_is_named_before_any_work(words, package, extra, tmp_path, monkeypatch):
    (given := tmp_path / "a").write_text("not read")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(CastlistError, match=rf"castlist\[{extra}\]"):
        app(words.split(), standalone_mode=False)
    assert list(tmp_path.iterdir()) == [given]
