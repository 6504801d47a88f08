"""No text crashes a parser. benchmarks/hostile.py shows that none slows it down."""

import csv
import io
import json
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.wordings import catalogs
from recvet import Answer, Dataset, RecvetError
from recvet.core.messages import Message
from recvet.core.unicode import normalize, with_whole_characters
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Wishes
from simulation.texts import ANSWER_PIECES, RULE_PIECES, TABLE_PIECES, jumbles

CATALOG = Dataset.load(catalogs.table("films")).catalog
HEADERS = [
    "",
    "id,title,genres,year\n",
    "user;item;rating;date\n",
    '{"id": 1, "title": ',
    "k,text\n",
]


@pytest.fixture(scope="module", params=[CATALOG, None], ids=["a catalog", "none"])
def reader(request):
    return Reader(request.param, shipped_pack("en"), "movies")


@pytest.fixture(scope="module")
def wish_reader():
    pack = shipped_pack("en")
    return WishReader(CATALOG, pack, Reader(CATALOG, pack, "movies"), quotas=True)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table"


@settings(max_examples=250)
@given(jumbles(ANSWER_PIECES), st.booleans())
@example(r'[{"title": "Half \ud83d"}]', False)
@example(r"['Whole \ud83c\udfac']", False)
@example(f'[{{"title": 0x{"f" * 5000}}}]', False)
def test_any_answer_has_an_outcome_that_fits_its_items(reader, text, cut_off):
    outcome, slots = reader.read(Answer(text=text, outcome="truncated" if cut_off else None))
    if outcome != "truncated":
        assert outcome in (("answered",) if slots else ("refused", "empty"))
    assert all(slot.title.strip().encode() for slot in slots)
    assert all(slot.id is None or slot.id in CATALOG for slot in slots)


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.sampled_from(["user", "system", "assistant"]), jumbles(RULE_PIECES)),
        max_size=3,
    )
)
def test_any_conversation_gives_rules_that_can_be_stored_and_applied(wish_reader, turns):
    wishes = wish_reader.read(Message(role=role, content=words) for role, words in turns)
    stored = Wishes.model_validate_json(wishes.model_dump_json())
    assert wish_reader.echo(stored) == wish_reader.echo(wishes)
    assert (stored.mask(CATALOG) == wishes.mask(CATALOG)).all()


@settings(max_examples=100)
@given(
    st.sampled_from(["catalog", "interactions", "requests"]),
    st.sampled_from(HEADERS),
    jumbles(TABLE_PIECES),
)
@example("interactions", "user,item,date\n", f"1,2,{'9' * 30}:00")
def test_any_file_is_read_or_refused_by_name(file, table, header, text):
    file.write_text(header + text, "utf-8", newline="")
    try:
        loaded = Dataset.load(**{table: file})
    except RecvetError as error:
        refusal = str(error)
    else:
        assert len(getattr(loaded, table)) > 0
        return
    assert str(file) in refusal


@pytest.mark.slow
@settings(max_examples=40)
@given(
    st.lists(st.text("ab1,;|:\"'[{#é\\", max_size=6).map("A{}z".format), min_size=1, max_size=4),
    st.sampled_from([",", ";", "\t", "|", "json"]),
)
def test_what_a_library_wrote_is_read_back(file, titles, form):
    rows = [{"id": str(number), "title": title} for number, title in enumerate(titles)]
    if form == "json":
        file.write_text(json.dumps(rows))
    else:
        writer = csv.DictWriter(written := io.StringIO(), ["id", "title"], delimiter=form)
        writer.writeheader()
        writer.writerows(rows)
        file.write_text(written.getvalue(), "utf-8", newline="")
    assert [item.title for item in Dataset.load(file).catalog] == titles


@given(
    st.text("e\u0301\u0316か\u3099\u1100\u1161ﬁ ", max_size=20), st.sampled_from(["NFC", "NFKD"])
)
def test_a_long_text_has_the_usual_normal_form(word, form):
    assert normalize(form, text := f"a{word}" * 250) == unicodedata.normalize(form, text)


@given(st.lists(st.sampled_from(["a", "\\", "ud83d", "🎬", "\ud83d", "\n"])).map("".join))
def test_only_half_characters_change_in_json(text):
    assert json.loads(with_whole_characters(json.dumps(text))) == text.replace("\ud83d", "�")
