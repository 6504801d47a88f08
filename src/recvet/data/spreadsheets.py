"""Tables that are safe to open in a spreadsheet."""

import polars as pl

_NUMBER = r"^[-+]\d+(\.\d+)?$"
# A spreadsheet may also start a cell after a semicolon, a tab or a line break. An apostrophe that
# is already there gets another, so that two ids never become one.
_FORMULA = r"""(^|[;\t\r\n])([ '"]*[-=+@])"""


def without_formulas(table: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe stands before each sign that would start one."""
    texts = pl.col(pl.String)
    inert = texts.str.replace_all(_FORMULA, "$1'$2")
    return table.with_columns(pl.when(texts.str.contains(_NUMBER)).then(texts).otherwise(inert))
