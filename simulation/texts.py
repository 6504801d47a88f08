"""Texts made to be slow to read. In a unit, `¤` stands for a running number and `§` for a title."""

import random
from typing import NamedTuple

from hypothesis import strategies as st

from simulation.world import TITLES


class Family(NamedTuple):
    """Each unit is repeated to fill an equal share of the text, between a start and an end."""

    units: tuple[str, ...]
    start: str = ""
    end: str = ""
    between: str = ""

    def text(self, size: int) -> str:
        runs = (_repeated(unit, size // len(self.units)) for unit in self.units)
        return self.start + self.between.join(runs) + self.end


def _repeated(unit: str, room: int) -> str:
    pieces: list[str] = []
    while room > 0:
        number = len(pieces) + 1
        pieces.append(unit.replace("¤", str(number)).replace("§", TITLES[number % len(TITLES)]))
        room -= len(pieces[-1])
    return "".join(pieces)


ANSWER_PIECES = [
    *("1. ", "¤. ", "- ", "### ", "\n", "\n\n", "  ", "**", "*", '"', "'", "(", ")", "[", "]"),
    *("{", "}", ": ", ", ", ". ", " - ", "—", " by ", "|", "|--|", "(1995)", "?", "\\", "🎬"),
    *("§", "the", "Title", '"title"', "I can't ", "I recommend ", "</think>", "\nUser:", "²"),
    *(" and ", "<br>", "<li>", "&amp;", "85%", "Confidence: ", "《", "（", "```json\n", "¤", "\t"),
]
TABLE_PIECES = [
    *(",", ";", "\t", "::", "|", "\n", "\r", " ", '"', '""', "{", "}", "[", "]", ":", "#", "```"),
    *("id", "title", "year", "genres", '"id"', '"title"', "§", "¤", "1,5", "(1995)", "Total"),
    *("sep=", "\x00", "\ufeff", "é", "\u0301", "null", "1e999", "-", "\\", "\\ud83d"),
]
RULE_PIECES = [
    *(" ", ", ", ". ", "\n", "-", '"', "(", " and ", " or ", " but ", "no ", "not ", "only "),
    *("horror ", "comedy ", "§ ", "(1995) ", "Okafor ", "French ", "the 80s ", "before 19¤ ", "¤ "),
    *("under ¤ minutes ", "at least ¤ ", "half ", "except ", "I have seen ", "I like ", "it "),
    *("the second one ", "is fine ", "scratch that ", "different genres ", "the rest ", "İ"),
]


def jumbles(pieces: list[str]) -> st.SearchStrategy[str]:
    """For property tests: the pieces in any order, among a few characters of any kind."""
    filled = [_repeated(piece, 1) for piece in (*pieces, "2", "95", TITLES[2])]
    return st.lists(st.sampled_from(filled) | st.text(max_size=3), max_size=30).map("".join)


def _families(starts: list[str], units: list[str], end: str = "") -> list[Family]:
    return [Family((unit,), start, end) for start in starts for unit in units]


def _drawn(pieces: list[str], starts: list[str], number: int) -> list[Family]:
    lots = random.Random(0)

    def unit() -> str:
        return "".join(lots.choices(pieces, k=lots.randint(1, 5)))

    return [
        Family(tuple(unit() for _ in range(lots.randint(1, 2))), lots.choice(starts), unit())
        for _ in range(number)
    ]


def answers(drawn: int) -> list[Family]:
    starts = ["", "1. ", '["', "| Title |\n|--|\n| "]
    runs = [" ", "\n", "*", "[", "(", "🎬 ", "9", "\u2003", "\u0301\u0316", "A¤ - ", "a, ", '"a" ']
    lines = [
        *(
            "¤. §\n",
            "- § ¤\n",
            "x¤:\n- a\n",
            "### § ¤\n- a film\n",
            "|-|\n",
            "|a¤|\n|-|\n",
            "\nUser:",
        ),
        *('I recommend "§ ¤". ', "§ (1995), ", "¤, ", "**§ ¤**\n", '{"a":', '{"title": "§ ¤"}\n'),
        *("<br>", "<think>", "1.\n", "¤. A ", "1. A\nSo:\n", ", \n"),
    ]
    return [
        *_families(starts, runs, "x"),
        *_families([""], lines, "x"),
        *_families(["1. A\n"], ["   Confidence: ¤% ", "   - (¤%)\n"]),
        *_families(["{"], ['"k¤": "§", ', '"movies¤": ["§"], '], '"title": "A"}'),
        *_families(
            ['[{"title": "'], [" ", ", ", "a ", "(1995) ", "+", "\\n", ": ", "\u0301\u0316"], 'x"}]'
        ),
        Family(("|h¤", "|§"), "|Title", between="\n|-|\n"),
        Family(("|h¤", "\n|§|"), "|Title", between="\n|-|"),
        *(Family((gap,), "1. a", "b 2. c") for gap in ("\u2003", "\x1f", "-", " by")),
        *(Family((gap,), '{"text": "1. a', 'b 2. c"}') for gap in ("\\t", "\\u2003")),
        *(Family((gap,), '[{"title": "a", "by": "a', 'b"}]') for gap in ("\\t", "1", ",")),
        *(Family((gap,), '["a', 'b", "1"]') for gap in ("\\t", "1", "(", ", the")),
        *_drawn(ANSWER_PIECES, starts, drawn),
    ]


def tables(drawn: int) -> list[Family]:
    header = "id,title,genres,year\n"
    starts = ["", header, f'{header}1,"', f"{header}1,A,[", '{"id": 1, "title": "', "```\n"]
    runs = [" ", "\n", ",", '"', '" ', "[", "#", "\r", "9", "\u0301\u0316", "a¤|", "é"]
    return [
        *_families(starts, runs, "x"),
        *_families([header], ["¤,§,a¤|b,1995\n", "1,A,g¤,\n", '¤,"§\n",,\n', header]),
        *_families(["["], ['{"id": ¤, "title": "A", "k¤": 1},'], '{"id": 0, "title": "A"}]'),
        *_families([""], ['{"id": ¤, "title": "§"}\n', '{"data":', "{}", "{}\n", "// ¤\n"]),
        *_families(["{"], ['"¤": {"title": "§"},', '"c¤": {"¤": 1},'], '"0": {"0": 1}}'),
        Family((",c¤", "\n¤,§"), "id,title"),
        Family((",c¤", ',"¤"'), "id,title", "\n1,A"),
        Family(('"¤": "A",', ',"c¤": {}'), '{"title": {', "}", between='"0": "A"}'),
        *_drawn(TABLE_PIECES, starts, drawn),
    ]


def rules(drawn: int) -> list[Family]:
    starts = ["", "No ", "I want ", "No horror except "]
    runs = [" ", "\n", "-", "(", "9", "a", "A ", "no ", "the ", "one ", "horror ", "\u0301\u0316"]
    sentences = [
        *(
            "No §. ",
            "I have seen § (1995). ",
            "I have seen it. ",
            "I liked § and I saw it. ",
            "§, ",
        ),
        *("horror or ", "under ¤ minutes, ", "nothing between ¤ and ¤ minutes. ", "scratch that. "),
        *(
            "At least ¤ comedies. ",
            "No horror from ¤ to ¤ minutes. ",
            "Only comedies. Drama is fine. ",
        ),
        *(
            '"§" ',
            "1. §\n",
            "the 80s are fine too. ",
            "No horror except §. ",
            "not the second one. ",
        ),
        *(
            "the price does not matter. ",
            "Only the French ones. ",
            "two dramas and the rest horror. ",
        ),
    ]
    return [
        *_families(["", "No horror"], runs, " comedy"),
        *_families(["", "No horror except "], sentences),
        *_drawn(RULE_PIECES, starts, drawn),
    ]
