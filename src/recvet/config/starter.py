"""The recvet.toml that `recvet init` writes."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import tomli_w

ANY_DOMAIN = "items"
_DOMAINS = {
    "movies": "movie|film|ml-",
    "books": "book",
    "music": "song|track|artist|music",
    "jobs": "job|vacanc|opening|position|role",
    "groceries": "grocer",
    "products": "product",
}
_FILES = {
    "catalog": ("catalog.csv", "id, title; optional categories, year, creator, description"),
    "interactions": ("ratings.csv", "user, item; optional rating, timestamp"),
    "users": ("users.csv", "user, then any attributes"),
    "requests": ("requests.jsonl", "your real requests, used as the subjects"),
}
_TEMPLATE = """\
domain = {domain}  # movies, music, books, or any plural noun
language = "en"  # en or de
k = 10  # items in a list
seed = 0

[data]  # each is optional; a check that lacks its data is skipped
{files}

{columns}

[target]
kind = "chat"  # any OpenAI-compatible endpoint
url = "http://localhost:11434/v1"
model = "llama3.2"
temperature = 0.7  # as in production
concurrency = 8
# api_key_env = "OPENAI_API_KEY"  # the variable's name, never the key
# prompt = "prompt.j2"  # your production prompt in Jinja, such as:
#   Bought: {{{{ user.history | map("label") | join("; ") }}}}. {{{{ statements | join(" ") }}}}
#   {{{{ messages[-1].content }}}}
# price = {{ input = 0.15, output = 0.60 }}  # USD a million tokens, for --max-cost

# Other kinds of target:
#   kind = "service", url = "https://shop.example/recs"
#   kind = "python", function = "my_app:recommend"
#   kind = "local"  (a small model on this machine's CPU)
#   kind = "builtin", name = "itemknn"  (a baseline, fitted on your data)

# [[guards]]  # they wrap the target; `recvet harden` chooses them for you
# kind = "ground"

[audit]
# By default a quick screen looks for large faults, in at most 1,000 calls. To clear a system, name
# the checks that matter to you (see `recvet checks`), or run them all with preset = "full".
# checks = ["fairness.attributes", "factuality"]

[checks."fairness.attributes"]
# The screen tests three pairs. A named check tests all 31 built-in values, at 68 calls a subject.
# attributes = {{ gender = ["male", "female"] }}
tolerance = 0.05  # the largest gap that you accept
"""
_NO_COLUMNS = '# [data.columns]  # for columns that are not recognised\n# title = "product_label"'


def likely_domain(catalog: Path | None) -> str:
    hinted = (d for d, hint in _DOMAINS.items() if re.search(hint, str(catalog or ""), re.I))
    return next(hinted, ANY_DOMAIN)


def starter_config(files: Mapping[str, Path], domain: str, columns: Mapping[str, str]) -> str:
    lines = []
    for role, (sample, holds) in _FILES.items():
        path = _quoted(files[role].as_posix() if role in files else sample)
        lines.append(f"{'' if role in files else '# '}{role} = {path}  # {holds}")
    named = tomli_w.dumps({"data": {"columns": columns}}).strip() if columns else _NO_COLUMNS
    return _TEMPLATE.format(domain=_quoted(domain), files="\n".join(lines), columns=named)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
