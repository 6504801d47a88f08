"""Where a text names the catalog's creators."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from recvet.data.catalog import Catalog
from recvet.reading.wishes.finding import WORD, Mention
from recvet.reading.wishes.lexicon import Keys, Phrases
from recvet.reading.wishes.traits import Creator, names_in

_SHORTEST_SURNAME = 3
_SHORTEST_IN_LOWER_CASE = 6


class CreatorFinder:
    """By the whole name, or by a surname that one creator has far more often than any other."""

    def __init__(self, catalog: Catalog, keys: Keys) -> None:
        use: defaultdict[str, int] = defaultdict(int)
        for item in catalog:
            for name in names_in(item.creator):
                use[name] += 1 + item.popularity
        self._names: dict[str, str] = {}
        families: defaultdict[str, list[str]] = defaultdict(list)
        for name in sorted(use, key=use.__getitem__):
            self._names[keys.of(name)] = name
            families[keys.of("".join(WORD.findall(name)[-1:]))].append(name)
        for surname, (*others, best_known) in families.items():
            stands_out = use[best_known] > 2 * sum(use[other] for other in others)
            if stands_out and len(surname) >= _SHORTEST_SURNAME:
                self._names.setdefault(surname, best_known)
        self._phrases = Phrases(keys, self._names)
        self._everyday = _plain_words(catalog) & families.keys() if use else set()

    def __call__(self, text: str) -> Iterator[Mention]:
        for start, end, key in self._phrases(text) if self._names else ():
            written = text[start:end]
            is_possessive = written.endswith("'s")
            key = key[:-1] if is_possessive else key
            if name := self._names.get(key):
                is_one_word = bool(WORD.fullmatch(written))
                is_rare = len(key) >= _SHORTEST_IN_LOWER_CASE and key not in self._everyday
                if not is_one_word or written[0].isupper() or is_rare:
                    yield Mention(start, end, Creator(name=name), is_doubtful=is_one_word)


def _plain_words(catalog: Catalog) -> set[str]:
    """Its own texts stand in for a dictionary, to tell "no tarantino" from "no winter"."""
    title, plot = (pl.col(name).cast(pl.String).fill_null("") for name in ("title", "description"))
    words = pl.concat_str(title.str.to_lowercase(), plot, separator=" ").str.extract_all(
        r"\b[a-z]+\b"
    )
    return set(catalog.frame.select(words.explode().unique()).to_series().drop_nulls())
