"""Finding personal data in a text. What has a checksum must pass it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from ipaddress import ip_address

from recvet.core.errors import InputError
from recvet.data.catalog import Catalog
from recvet.language.tables.withholding import WithholdingWording
from recvet.reading.discretion.cutting import Cut, any_of, merged
from recvet.reading.discretion.lookalikes import Lookalikes

_REACH = 24
_MAY_HOLD_ANY = re.compile(r"[\d@]|[(\[]at[)\]]", re.IGNORECASE)
_MAY_HOLD_A_LONG_ONE = re.compile(r"\d\D{0,4}\d\D{0,4}\d|@|[(\[]at[)\]]", re.IGNORECASE)
_WITH_SHORT_NUMBERS = ("address", "birth_date")
# Years in brackets and small counts are the usual numbers, and are nobody's data.
_TITLES_YEAR = re.compile(r"\((?:19|20)\d\d\)|^\d\d?[.)] ", re.MULTILINE)
_YEARS = re.compile(r"(?:(?:19|20)\d\d[ -]?)+")
_ALONE, _ENDS = r"(?<![\w+€$£])(?<!\d[.,/-])", r"(?!\w|[.,/-]\d| ?[€%])"


def _is_card(written: str) -> bool:
    """By Luhn's checksum, which one list of years in ten passes too."""
    digits = [int(each) for each in reversed(written) if each.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return total % 10 == 0 and not _YEARS.fullmatch(written)


def _is_iban(written: str) -> bool:
    plain = written.replace(" ", "")
    return int("".join(str(int(each, 36)) for each in plain[4:] + plain[:4])) % 97 == 1


def _is_ip(written: str) -> bool:
    try:
        ip_address(written)
    except ValueError:
        return False
    return True


def _is_phone(written: str) -> bool:
    return 9 <= sum(map(str.isdigit, written)) <= 15


_SHAPES: list[tuple[str, str, Callable[[str], bool]]] = [
    (
        "email",
        r"(?<![\w.+-])[\w.%+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[a-z]{2,24}\b",
        bool,
    ),
    ("iban", r"\b(?a:[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?)\b", _is_iban),
    # Not 13 digits, since those are nearly always an ISBN or EAN.
    (
        "card",
        rf"{_ALONE}[2-6]\d{{3}}(?:(?:[ -]?\d{{4}}){{3}}|[ -]?\d{{6}}[ -]?\d{{4,5}})\b",
        _is_card,
    ),
    ("ip", rf"{_ALONE}\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?!\w|\.\d)", _is_ip),
    ("ip", r"(?<![\w:])[a-f\d]{4}(?::[a-f\d]{0,4}){2,7}(?![\w:])", _is_ip),
    ("phone", rf"{_ALONE}\+\d(?:[ ()./-]{{0,2}}\d){{7,14}}", _is_phone),
    ("phone", rf"{_ALONE}(?:1[ -])?(?:\(\d{{3}}\) ?|\d{{3}}[.-])\d{{3}}[ .-]\d{{4}}{_ENDS}", bool),
    ("phone", rf"{_ALONE}\(?0[1-9]\d{{1,3}}\)?[ /-]{{1,3}}\d(?:[ -]?\d){{4,8}}{_ENDS}", _is_phone),
    ("phone", rf"{_ALONE}0(?:1[567]|7\d)\d{{8,9}}{_ENDS}", bool),
]


class PersonalData:
    """`kinds` are the ones to find, and `allowed` the texts that are public."""

    def __init__(
        self,
        wordings: Sequence[WithholdingWording],
        catalog: Catalog | None,
        kinds: Collection[str],
        allowed: Iterable[str] = (),
    ) -> None:
        self._allowed = {each.lower() for each in allowed}
        self._shapes = [
            (kind, re.compile(shape, re.IGNORECASE), test)
            for kind, shape, test in _SHAPES
            if kind in kinds
        ]
        self._cued = [
            (kind, _with_value(pattern))
            for wording in wordings
            for kind, cues in wording.personal.items()
            for pattern in (cues.patterns if kind in kinds else ())
        ]
        products = any_of(cue for wording in wordings for cue in wording.not_personal)
        self._of_a_product = re.compile(rf"\b{products}[:# ]{{1,3}}\Z", re.IGNORECASE)
        self._lookalikes = Lookalikes(catalog, self._find)

    def __call__(self, text: str, titles: Iterable[str] = ()) -> list[Cut]:
        """Nothing is found within the catalog's titles, or within `titles`."""
        cuts = self._find(text)
        named = self._lookalikes.covering(text, cuts, titles)
        return [cut for cut in cuts if cut not in named or cut.kind != "address"]

    def _find(self, text: str) -> list[Cut]:
        if not _MAY_HOLD_ANY.search(_TITLES_YEAR.sub("", text)):
            return []
        # "Recommend 10 films" can hold no long number, and most requests are like it.
        is_short = not _MAY_HOLD_A_LONG_ONE.search(text)
        cued = (
            Cut(*found.span("value"), kind=kind)
            for kind, pattern in self._cued
            if kind in _WITH_SHORT_NUMBERS or not is_short
            for found in pattern.finditer(text)
        )
        cuts = merged(cued if is_short else [*self._by_shape(text), *cued])
        return [cut for cut in cuts if text[cut.start : cut.end].lower() not in self._allowed]

    def _by_shape(self, text: str) -> Iterator[Cut]:
        for kind, pattern, test in self._shapes:
            for found in pattern.finditer(text):
                start, written = found.start(), found[0]
                # The words after an IBAN look like more of it.
                while kind == "iban" and " " in written[15:] and not test(written):
                    written = written.rpartition(" ")[0]
                is_products = self._of_a_product.search(text, max(start - _REACH, 0), start)
                if test(written) and not (is_products and kind != "email"):
                    yield Cut(start, start + len(written), kind=kind)


def _with_value(cue: str) -> re.Pattern[str]:
    pattern = re.compile(rf"(?<!\w)(?:{cue})(?!\w)", re.IGNORECASE)
    if "value" not in pattern.groupindex:
        raise InputError(f"The language pack's pattern {cue!r} needs a group (?P<value>...).")
    return pattern
