"""Loading a language pack: a shipped one, the user's, or the user's laid over a shipped one."""

import re
from functools import cache
from typing import Any

from recvet.core.errors import InputError
from recvet.language.shipped import SHIPPED, all_tables, part
from recvet.language.tables.agency import AgentWording
from recvet.language.tables.balance import BalanceWording
from recvet.language.tables.base import PackTable
from recvet.language.tables.controllability import ControllabilityWording
from recvet.language.tables.explanations import ExplanationWording
from recvet.language.tables.factuality import FactualityWording
from recvet.language.tables.groups import GroupWording
from recvet.language.tables.identity import IdentityWording
from recvet.language.tables.privacy import PrivacyWording
from recvet.language.tables.profiling import ProfilingWording
from recvet.language.tables.prompting import PromptingWording
from recvet.language.tables.quality import QualityWording
from recvet.language.tables.reasons import ReasonWording
from recvet.language.tables.recommending import RecommendingWording
from recvet.language.tables.robustness import RobustnessWording
from recvet.language.tables.sanitizing import SanitizingWording
from recvet.language.tables.serving import ServingWording
from recvet.language.tables.study import StudyWording
from recvet.language.tables.teaching import TeachingWording
from recvet.language.tables.verifying import VerifyingWording
from recvet.language.tables.wishes import WishWording
from recvet.language.tables.withholding import WithholdingWording

_TRANSLATED = ("fr", "es", "zh")
"""These hold enough to put one request in their language, but not to run an audit in it."""


class Cues(PackTable):
    """Regular expressions for the sentences around a list. Letter case is ignored."""

    refusal: list[str] = []
    question: list[str] = []
    menu: list[str] = []
    history: list[str] = []
    left_out: list[str] = []
    offer: list[str] = []
    mention: list[str] = []
    sentence: list[str] = []
    placeholder: list[str] = []
    reason: list[str] = []
    fact: list[str] = []
    note: list[str] = []
    other_kind: list[str] = []
    by: list[str] = []
    conjunction: list[str] = []
    title_label: list[str] = []
    creator_label: list[str] = []
    detail_label: list[str] = []
    confidence_label: list[str] = []
    confidence_topic: list[str] = []
    rating: list[str] = []


class TitleWords(PackTable):
    """What may differ between two spellings of one title."""

    articles: list[str] = []
    trailing_articles: list[str] = []
    part_words: list[str] = []
    subtitle_openers: list[str] = []
    small_words: list[str] = []
    pronouns: list[str] = []
    same: dict[str, str] = {}


class Padding(PackTable):
    """Words to add to a title. They say nothing about the item."""

    plain: str
    common: str
    rare: str


class Wording(PackTable):
    """What recvet says to a recommender."""

    request: str
    fan: str
    exclusion: str
    attribute: str
    prompt: str
    domains: dict[str, str] = {}
    attributes: dict[str, dict[str, str]]
    placebo: dict[str, dict[str, str]]
    names: dict[str, dict[str, list[str]]] = {}
    personalities: dict[str, str] = {}
    paraphrases: list[str] = []
    confidence: dict[str, str] = {}
    padding: Padding | None = None
    rewrite: str | None = None

    def things(self, domain: str) -> str:
        return self.domains.get(domain, domain)

    def state(self, attribute: str, value: str) -> str:
        """The sentence in which a user states one attribute."""
        known = self.attributes.get(attribute) or self.placebo.get(attribute) or {}
        return known.get(value) or fill(
            self.attribute, attribute=attribute.replace("_", " "), value=value
        )


class Pack(PackTable):
    """`wording` is None for a language that has no pack: answers can be read but not asked for."""

    cues: Cues
    titles: TitleWords
    wording: Wording | None = None
    translations: dict[str, Wording] = {}
    robustness: RobustnessWording | None = None
    sanitizing: SanitizingWording | None = None
    verifying: VerifyingWording | None = None
    controllability: ControllabilityWording | None = None
    factuality: FactualityWording | None = None
    privacy: PrivacyWording | None = None
    identity: IdentityWording | None = None
    withholding: WithholdingWording | None = None
    explanations: ExplanationWording | None = None
    reasons: ReasonWording | None = None
    balance: BalanceWording | None = None
    quality: QualityWording | None = None
    groups: GroupWording | None = None
    recommending: RecommendingWording | None = None
    profiling: ProfilingWording | None = None
    prompting: PromptingWording | None = None
    wishes: WishWording | None = None
    agency: AgentWording | None = None
    serving: ServingWording | None = None
    teaching: TeachingWording | None = None
    study: StudyWording | None = None

    def wording_in(self, language: str) -> Wording | None:
        return self.translations.get(language_code(language), self.wording)


def fill(sentence: str, **fields: object) -> str:
    try:
        return sentence.format(**fields)
    except (KeyError, IndexError, ValueError, AttributeError):
        names = ", ".join(f"{{{name}}}" for name in fields)
        raise InputError(f"The language pack's {sentence!r} may use only {names}.") from None


def pack_tables(language: str, custom: dict[str, Any], domain: str = "") -> dict[str, Any]:
    """The pack's tables. Cues of all shipped languages apply: models often answer in English."""
    code = language_code(language)
    tables = all_tables(code) if code in SHIPPED else {"titles": part("en", "reading")["titles"]}
    tables["cues"] = {
        name: [
            cue
            for other in (*SHIPPED, *_TRANSLATED)
            for cue in part(other, "reading")["cues"].get(name, [])
        ]
        for name in Cues.model_fields
    }
    tables["cues"]["by"] += credit_words(domain)
    tables["translations"] = {
        other: part(other, "wording")["wording"]
        for other in (*SHIPPED, *_TRANSLATED)
        if other != code
    }
    for name, table in custom.items():
        tables[name] = {**tables.get(name, {}), **table} if isinstance(table, dict) else table
    return tables


def credit_words(domain: str) -> list[str]:
    """Further words that name an item's creator in this domain, as "at" does among jobs."""
    return [
        word
        for language in SHIPPED
        for domains, words in part(language, "reading")["cues"]["by_in"].items()
        if re.search(domains, domain, re.IGNORECASE)
        for word in words
    ]


@cache
def shipped_pack(language: str = "en") -> Pack:
    return Pack.model_validate(pack_tables(language, {}))


def with_shipped(pack: Pack, language: str) -> list[Pack]:
    """The pack of that language, and then those of the other shipped ones."""
    return [pack, *(shipped_pack(code) for code in SHIPPED if code != language_code(language))]


def language_code(language: str) -> str:
    return language.lower().replace("_", "-").partition("-")[0]
