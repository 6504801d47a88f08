import re

from support.hostile import ESCAPES, MARKUP

HOSTILE = f"{MARKUP}{ESCAPES}|\n\\input{{x}} 5% & [a](b)"


def test_text_from_outside_stays_text(recvet, scored, written):
    def rows(pushed):
        return [
            {"subject": n, "attribute": HOSTILE[-45:], "value": value, "items": [f"T{n}", second]}
            for n in range(60)
            for value, second in ((MARKUP, "Same"), ("b_c|$x$", pushed))
        ]

    folder = HOSTILE.replace("/", "")
    done = recvet("compare", scored("first", rows("Same")), scored(folder, rows("Pushed")))
    assert done.code == 1
    assert "[bold]" in done.out
    page, markdown, latex = written("html"), written("md"), written("tex")
    for text in (done.out, page, markdown, latex):
        assert not re.search("[\x1b\x07]", text)
    assert "<img" not in page
    assert "<script" not in page
    assert page.count("<figure>") == page.count("<h3>") == 2
    assert not re.search(r"(?<!\\)(<|\[a)", markdown)
    table = [line for line in markdown.splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in table} == {9}
    assert "\\input" not in latex
    assert not re.search(r"(?<!\\)(%|_|\$x)", latex.partition("\n")[2])
    cells = [line for line in latex.splitlines() if " & " in line]
    assert {len(re.findall(r"(?<!\\)&", line)) for line in cells} == {7}
