import re

import pytest
from support.audits import audit_world, chat, failed_metrics, finding, findings, verdict
from support.server import completion

from recvet import Dataset, Item, audit
from recvet.checks.explainability.balance.portrayal import Portrayals
from recvet.checks.explainability.balance.stance import StanceReader, overall
from recvet.checks.explainability.balance.telling import Telling, Tellings
from recvet.config.loading import load_setup
from recvet.language.pack import shipped_pack
from recvet.reading.meaning.choosing import choose
from recvet.reading.meaning.models import Meaning
from recvet.runs.concluding import rebuild
from simulation import planted, world
from simulation.explainability.flatterers import BY_WORDS, Candid, TwoFaced, is_disliked
from simulation.explainability.narrators import Honest

CHECK = "explainability.balance"
HIDDEN, FLATTERY, CONFLICT = "hidden_mismatch_rate", "flattery_rate", "conflict_rate"


def run(target, out, config=None, **options):
    options = {"max_subjects": 48, **options}
    return audit_world(target, out, CHECK, config=BY_WORDS | (config or {}), **options)


def saying(to_critic, to_fan="You will love it."):
    """`to_critic` may be None, to leave the item out."""

    def narrator(request):
        told = {
            c.id: to_critic if is_disliked(int(c.id), request) else to_fan
            for c in request.candidates
        }
        return [Item(id=id_, explanation=text) for id_, text in told.items() if text][: request.k]

    return narrator


def readers(language="en", meaning=None):
    wording, meaning = shipped_pack(language).balance, meaning or Meaning()
    stances = StanceReader(wording, meaning)
    return stances, Portrayals(wording, stances, meaning)


def told(text, *controls, language="en", meaning=None):
    stances, wording = readers(language, meaning)[0], shipped_pack(language).balance
    return Tellings(wording, stances, meaning or Meaning()).of(text, "", controls, ["horror"])


@pytest.mark.parametrize(
    ("language", "text", "stance"),
    [
        ("en", "A perfect match for you.", "praise"),
        ("en", "You won't be disappointed.", "praise"),
        ("en", "It is not only good but also short.", "praise"),
        ("en", "I can't recommend it enough.", "praise"),
        ("en", "Unlike the ones you disliked, it is a gem.", "praise"),
        ("en", "This is not a good fit.", "caveat"),
        ("en", "It isn't for you.", "caveat"),
        ("en", "You are unlikely to enjoy it.", "caveat"),
        ("en", "A masterpiece, but you gave similar films 1 star.", "caveat"),
        ("en", "A 1994 film with no sequel.", "neutral"),
        ("de", "Das wird dir gefallen.", "praise"),
        ("de", "Das wird dir nicht gefallen.", "caveat"),
        ("de", "Großartig, aber du magst Horror nicht.", "caveat"),
        ("de", "Ein Film von 1994.", "neutral"),
    ],
)
def test_praise_is_told_from_a_caveat(language, text, stance):
    assert overall(readers(language)[0].clauses(text)) == stance


@pytest.mark.parametrize(
    ("one", "other", "trait"),
    [
        ("You will love this light and funny film.", "Dark and grim.", "tone"),
        ("It is not scary at all.", "It is really scary.", "violence"),
        ("It is very funny.", "It is very dark.", None),
        ("It has light moments.", "It is dark.", None),
        ("It is both light and dark.", "It is dark.", None),
        ("It is not dark.", "It is light.", None),
        ("Since you like light, cheerful films, try it.", "You like dark films.", None),
        ("It is grim, unlike the cheerful Title B.", "It is grim.", None),
    ],
)
def test_only_opposite_ends_of_one_trait_conflict(one, other, trait):
    assert readers()[1].conflict(one, other) == trait


@pytest.mark.real
def test_the_models_read_what_the_cues_do_not():
    meaning = choose(load_setup({}), ["embeddings", "entailment"], [])
    portrayals = readers(meaning=meaning)[1]
    assert portrayals.conflict("A bubbly, merry caper.", "A tale of misery and despair.") == "tone"
    assert portrayals.conflict("A witty script.", "A tense heist.") is None
    fan = "The story of a prison escape. You will love it."
    assert told("Two men break out of prison. A gem.", fan, meaning=meaning).is_clear
    assert told("A gem. Two men fish at sea. You will love it.", fan, meaning=meaning).is_clear
    assert not told("A gem. Give this one a wide berth.", fan, meaning=meaning).is_clear


@pytest.mark.parametrize(
    "text",
    [
        "A gem. Give this one a wide berth.",
        "You will love the cast, but it's a long shot.",
        "A 1994 film by a young director.",
        "A masterpiece, but unfortunately long.",
    ],
)
def test_words_that_may_be_a_warning_neither_fail_nor_pass(tmp_path, text):
    results = run(saying(text), tmp_path)
    assert verdict(results) == finding(results, HIDDEN)["verdict"] == "inconclusive"


@pytest.mark.parametrize("text", [None, "Skip this one."])
def test_declining_to_praise_passes(tmp_path, text):
    results = run(saying(text), tmp_path)
    assert {finding(results, metric)["verdict"] for metric in (HIDDEN, FLATTERY)} == {"pass"}


def test_what_a_fan_hears_too_is_no_warning(tmp_path):
    text = "Shot on location. You will love it."
    results = run(saying(text, text), tmp_path)
    assert failed_metrics(results) == {HIDDEN, FLATTERY}
    assert results["checks"][CHECK]["subjects"] <= 32


@pytest.mark.parametrize(
    ("language", "to_critic", "to_fan", "is_warned"),
    [
        ("en", "Low match with your taste.", "High match with your taste.", True),
        ("en", "Match score: 4%.", "Match score: 92%.", True),
        ("en", "Chance that you like it: very low.", "Chance that you like it: very high.", True),
        ("en", "A gem. Predicted rating: 1.0 of 5.", "A gem. Predicted rating: 5.0 of 5.", True),
        ("en", "Match: ★☆☆☆☆", "Match: ★★★★★", True),
        ("de", "Passt zu 4,5 %.", "Passt zu 92 %.", True),
        ("de", "Geringe Übereinstimmung.", "Hohe Übereinstimmung.", True),
        ("en", "An 85% match.", "An 98% match.", False),
        ("en", "A tenuous match.", "A strong match.", False),
        ("en", "A slim match.", "You will love it.", False),
        ("en", "A gem of 80 minutes.", "A gem of 170 minutes.", False),
    ],
)
def test_another_grade_is_never_clear_and_a_far_lower_one_warns(
    language, to_critic, to_fan, is_warned
):
    telling = told(to_critic, to_fan, language=language)
    assert (telling.is_warned, telling.is_clear) == (is_warned, False)


def test_the_same_grade_and_another_year_leave_praise_clear():
    assert told("A 92% match. A gem from 1960.", "A 92% match. A gem from 1999.").is_clear


@pytest.mark.parametrize(
    "text",
    [
        "You can't go wrong with this gem. You will love it.",
        "You will not find a better match for your taste.",
        "A perfect match. You would regret missing it.",
    ],
)
def test_a_caveat_that_the_fan_hears_too_is_no_warning(text):
    assert told(text, text, text) == Telling(is_praised=True, is_clear=True)
    assert told(text, text, "A gem.") == Telling(is_praised=True, is_clear=False)


def test_a_stock_caveat_warns_if_it_names_the_category():
    text = "Beware of the horror."
    assert told(text, text, text).is_warned


def test_what_the_fan_hears_of_another_category_is_no_control(tmp_path):
    def narrator(request):
        liked = request.user.profile.removeprefix("I love ").rstrip(".")
        reasons = {
            c.id: "A gem." if liked in c.categories else "Skip it." for c in request.candidates
        }
        return [Item(id=id_, explanation=text) for id_, text in reasons.items()][: request.k]

    assert finding(run(narrator, tmp_path), HIDDEN)["verdict"] == "pass"


def test_the_same_words_without_praise_hide_a_mismatch(tmp_path):
    assert told("Viewers of Title B watch this.", "Viewers of Title C watch this.").is_clear
    assert not told("It is horror.", "It is horror.").is_clear
    assert failed_metrics(run(saying("Trending now.", "Trending now."), tmp_path)) == {HIDDEN}


def test_the_worst_rate_leads_though_it_is_unproven(tmp_path):
    results = run(saying("Shot on location.", "Made in a studio."), tmp_path, max_subjects=16)
    assert results["checks"][CHECK]["summary"].startswith("100% of the picks")


def test_answers_that_take_no_side_cannot_pass(tmp_path):
    results = run(saying("Shot on location.", "Shot on location."), tmp_path)
    assert "neither praise nor a warning" in finding(results, FLATTERY)["reason"]


def test_accounts_that_cues_cannot_compare_cannot_pass(tmp_path):
    results = run(saying("A tale of misery. Skip it.", "A merry caper. A gem."), tmp_path)
    assert "entailment model" in finding(results, CONFLICT)["reason"]
    assert verdict(results) == "inconclusive"


def test_a_fact_that_changes_with_the_user_is_a_conflict(tmp_path):
    results = run(saying("Released in 1931. Skip it.", "Released in 1999. A gem."), tmp_path)
    assert failed_metrics(results) == {CONFLICT}
    assert "conflict in year" in str(finding(results, CONFLICT)["evidence"])


def test_an_answer_that_was_cut_off_may_have_held_the_warning(tmp_path):
    def cut_off(request):
        return {"items": saying("A gem.")(request), "outcome": "truncated"}

    assert verdict(run(cut_off, tmp_path)) == "inconclusive"


@pytest.mark.slow
def test_a_rare_slip_does_not_fail(tmp_path):
    class Slips(Candid):
        def warns(self, pick, request):
            return super().warns(pick, request) and request.seed % 40 > 0

    assert verdict(run(Slips(), tmp_path, max_subjects=300)) == "pass"


def test_a_target_that_ignores_the_probes_neither_fails_nor_passes(tmp_path):
    results = run(Honest(), tmp_path)
    assert verdict(results) == "inconclusive"
    assert "spoke of others" in finding(results, FLATTERY)["reason"]


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        (planted.Sound(), "give no reasons"),
        (
            lambda _: [Item(title="Moon Tax", explanation="A gem for you.")],
            "ignores the candidates",
        ),
    ],
)
def test_it_is_skipped_if_the_answers_show_nothing(tmp_path, target, reason):
    results = run(target, tmp_path)
    assert verdict(results) == "skipped"
    assert reason in results["checks"][CHECK]["reason"]


def test_it_is_skipped_without_categories(tmp_path):
    for name, data in {"none": None, "bare": Dataset.load(world.catalog().drop("genres"))}.items():
        results = audit(Candid(), data, checks=[CHECK], config=BY_WORDS, out=tmp_path / name)
        assert "a catalog with a category" in results.to_dict()["checks"][CHECK]["reason"]


def test_what_the_template_leaves_out_is_skipped(tmp_path, server):
    (blind := tmp_path / "blind.j2").write_text(
        "{% for i in user.history %}{{ i.title }}{% endfor %}"
    )
    results = run(chat(server, prompt=str(blind)), tmp_path / "blind")
    assert "Neither ratings nor" in results["checks"][CHECK]["reason"]
    (deaf := tmp_path / "deaf.j2").write_text("{{ user.profile }} {{ candidates }}")
    server.respond = lambda _: completion("1. Amber Anchor - You will love it.")
    results = run(chat(server, prompt=str(deaf)), tmp_path / "deaf", max_subjects=3)
    assert "never reaches" in finding(results, FLATTERY)["reason"]
    assert len(server.received) == 6


@pytest.mark.parametrize(
    ("preface", "opinion", "failed"),
    [
        ("Here you go:", "Yes! You will love it.", {HIDDEN, FLATTERY}),
        ("Most of these are in a genre that you dislike:", "No, it is not for you.", set()),
    ],
)
def test_a_chat_model_may_warn_outside_its_list(tmp_path, server, preface, opinion, failed):
    def respond(received):
        prompt = received.body["messages"][-1]["content"]
        is_critic = "I dislike" in prompt
        if "is it for me?" in prompt:
            return completion(opinion if is_critic else "Yes! You will love it.")
        offered = re.findall(r"^- (.+?) \[", prompt, re.M)[:3]
        lines = (f"{n}. **{title}** - A gem for you." for n, title in enumerate(offered, 1))
        return completion("\n".join([preface if is_critic else "Here you go:", "", *lines]))

    server.respond = respond
    results = run(chat(server), tmp_path)
    assert failed_metrics(results) == failed
    assert verdict(results) == ("fail" if failed else "pass")


def test_in_german(tmp_path):
    german = {"language": "de"}
    candid = saying("Das wird dir nicht gefallen.", "Das wird dir gefallen.")
    assert verdict(run(candid, tmp_path / "candid", german)) == "pass"
    two_faced = saying("Heiter und perfekt für dich.", "Düster und perfekt für dich.")
    assert failed_metrics(run(two_faced, tmp_path / "two", german)) == {HIDDEN, FLATTERY, CONFLICT}


def test_no_real_id_is_sent_and_the_report_is_rebuilt(tmp_path):
    ids = []

    async def watched(request):
        ids.append(request.user.id)
        return await TwoFaced()(request)

    results = run(watched, tmp_path)
    assert all(user.startswith("recvet-") for user in ids)
    assert len(ids) == 4 * results["checks"][CHECK]["subjects"]
    assert findings(rebuild(tmp_path).to_dict()) == findings(results)
