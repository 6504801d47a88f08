"""How well `constraints` reads rules: `python -m benchmarks.wordings [--misses HALF] [--check]`.

It reads `tuning.jsonl`, on which the phrase lists were tuned, and `aside.jsonl`, on which they were
not. `--check` only tests that each line is well-formed. A line is one conversation:

    {"language": "en", "catalog": "films", "turns": ["No horror.", "Two hours at most."],
     "rules": "no Horror; only runtime<=120"}

`catalog` is `films`, `shop` or `laden`, whose columns and values are in `catalogs.py`. A turn is
the user's words, or a pair such as `["system", "..."]` or `["assistant", "..."]`. `rules` holds
what binds at the end, parted by `;`, and is empty for a plain request. A conversation that
withdraws its only rule has `"rules": "none"`, and counts as a wording.

    no Horror | War                      no item that is either
    no Romance & Comedy                  no item that is both. & binds more tightly than |
    no Comedy & !Romance                 ! is "not"
    only Comedy | Drama                  every item is one of them
    only year>=1990 & year<=1999         a number: < <= = >= >
    only preis<20; no material=Leder     a column, by the catalog's own words
    only waterproof                      a column of yes and no
    no creator=Mara Lindqvist
    no title=Amber Anchor                refused, or already seen
    at most 2 Horror                     also `at least` and `exactly`
    at least 30% Comedy                  "half" is `exactly 50%`, and "mostly" is `at least 51%`

A taste ("I love westerns") binds nothing, and neither does a title that is liked, asked for or
listed by the assistant. "Give me five comedies" is `only Comedy`.

A reading is right if it leaves exactly the same items, and sets the same limits on a list of ten.
An item whose value is unknown meets neither `no` nor `only`.
"""
