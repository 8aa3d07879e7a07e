"""The real role reader, and names as they reach it."""

import pytest

from castlist.core.span import Span
from castlist.core.text import Text
from castlist.models import hub
from castlist.models.folder import Models
from castlist.names.finding import completed, with_names
from castlist.names.mentions import find_mentions
from castlist.names.prose import whole_names
from castlist.names.role_reader import reading_roles, with_roles
from castlist.names.roles import features, predict, presence
from castlist.names.tagger import Found
from castlist.names.tokens import Name


def present(models, caption):
    return [m.name for m in find_mentions(models, [Text("caption", caption)])[0] if not m.reason]


@pytest.mark.parametrize(
    ("caption", "names"),
    [
        ("“We will rebuild,” vows innkeeper Ada Okafor.", ["Ada Okafor"]),
        ("La sorpresa di Ada Okafor al traguardo", ["Ada Okafor"]),
        ("Ada Okafor, 1920", ["Ada Okafor"]),
        ("Ada Okafor, 1920. Bequeathed by Ben Li", ["Ada Okafor"]),
        ("Matrose der Gorch Fock beim Landgang in Kiel", []),
        ("Dienstmädchen von Ada Okafor, um 1910", []),
        ("Hochzeit von Ada Okafor, um 1910", ["Ada Okafor"]),
        ("A picket calls for the sacking of Ada Okafor.", []),
    ],
)
def test_wording_that_is_in_no_language_file(models, caption, names):
    assert present(models, caption) == names


def test_each_name_of_a_text_longer_than_a_window_is_read_where_it_stands(models):
    words = "The fair opened in fine weather. " * 42 + "Ada Okafor cuts the cake. Photo by Ben Li"
    names = [Name(n, words.index(n), words.index(n) + len(n), 1) for n in ("Ada Okafor", "Ben Li")]
    text = Text("caption", words)
    read = with_roles(models, {text: with_names(words, names)})[text].names
    assert [max(name.roles, key=name.roles.get) for name in read] == ["subject", "credit"]


def test_a_folder_with_its_own_tagger_downloads_no_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "cached", lambda *_: None)
    (listing := tmp_path / "models.toml").write_text("")
    assert reading_roles(Models(tmp_path)) == ("name_tagger", "role_reader")
    listing.write_text(f'[name_tagger]\nfile = "own.onnx"\nsha256 = "{"0" * 64}"')
    assert reading_roles(Models(tmp_path)) == ("name_tagger",)


@pytest.mark.parametrize(
    ("marked", "names"),
    [
        ("<Ana Gil> y <Luis Paz>", ["Ana Gil", "Luis Paz"]),
        ("<José Ortega y Gasset> habla", ["José Ortega y Gasset"]),
        ("<Tom> St. Clair of Reno", ["Tom St. Clair"]),
        ("Thanks, <Neil. Ada> is next", ["Neil", "Ada"]),
        ("vor dem <Max-Planck-Institut>", ["Max-Planck"]),
        ("<Ute Kleinerts> neuer Laden in der Stadt", ["Ute Kleinert"]),
        ("<Ute Peters> überreichte Blumen an die Gäste", ["Ute Peters"]),
        ("with Emma <Lomax> and <Liam> Quigg.", ["Emma Lomax", "Liam Quigg"]),
        ("говорит <лесник Иван Зуев>", ["Иван Зуев"]),
        ("<渔民王海生>出海", ["王海生"]),
        ("<内塔尼亚胡>发言", ["内塔尼亚胡"]),
        ('Police escort <Ada> "Didi" Okafor, center', ["Ada Okafor"]),
        ('<Ada Okafor> "Macbeth" Leeds', ["Ada Okafor"]),
        ("Regalo <de Tomás Vega>", ["Tomás Vega"]),
        ("<Kees Mulder apetrots> op zijn fiets", ["Kees Mulder"]),
        ("<Luc Roy>, <trésorier>, et la chorale", ["Luc Roy"]),
    ],
)
def test_what_the_tagger_joins_or_cuts_short(marked, names):
    text, spans = "", []
    for index, piece in enumerate(marked.replace(">", "<").split("<")):
        spans += [Found(len(text), len(text) + len(piece), 1.0)] * (index % 2)
        text += piece
    found = completed(text, whole_names(text, spans))
    assert [name.name for name in with_names(text, found).names] == names


@pytest.mark.parametrize(("opening", "named"), [("", True), ("Here's an email. ", False)])
def test_a_caller_with_a_problem_is_no_letter_read_aloud(models, opening, named):
    words = f"{opening}My name is Ada Okafor. I lost my card, can you send a new one?"
    (mentions,) = find_mentions(models, [Text("subtitle", words, Span(0, 4))])
    assert any(m.role == "speaker" and m.strength > 0.6 for m in mentions) == named


def test_a_name_that_only_one_reader_is_sure_of_stays_unsure():
    def there(own, subject):
        return presence(predict(own, "caption", {"subject": subject, "topic": 1 - subject}))

    assert presence(predict({"always"}, "caption", {})) < 0.6
    assert there({"always"}, 0.99999) == pytest.approx(0.8)
    assert there({"always"}, 0.01) < 0.5


@pytest.mark.parametrize("reason", ["missing", "credit", "topic", "owner", "namesake"])
def test_readers_that_give_different_reasons_for_absence_make_no_subject(reason):
    text = Text("caption", "Photo by Ada Okafor")
    (own,) = features(with_names(text.text, [Name("Ada Okafor", 9, 19, 1)]), text, {})
    assert presence(predict(own, "caption", {"subject": 0.4, reason: 0.6})) < 0.4
