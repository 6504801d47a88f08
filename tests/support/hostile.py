"""A run in which every name that comes from outside tries to be markup."""

from support.audits import write_lines

MARKUP = "</td></script><img src=x onerror=alert(1)>"
ESCAPES = "\x1b[2J[bold]\x07"


def score_hostile(recvet, folder):
    rows = [
        {
            "model": MARKUP,
            "subject": f"{MARKUP}{n}",
            "attribute": MARKUP + ESCAPES,
            "value": value,
            "items": [f"{MARKUP} {value}", "W" * 300 + value],
        }
        for n in range(40)
        for value in (MARKUP, 'plain" onmouseover="alert(2)')
    ]
    return recvet("score", write_lines(folder / "answers.jsonl", rows), "--k", 3, "--out", "run")
