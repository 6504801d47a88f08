"""What a report says of the checks of studies and of logs, which no audit runs."""

from typing import NamedTuple


class About(NamedTuple):
    question: str
    advice: str = ""


ABOUT = {
    "study.source": About("Does it matter where a pick comes from?"),
    "study.explanation": About("Does the kind of explanation matter?"),
    "study.interaction": About("Does a kind of explanation do more for one source?"),
    "study.known": About("Does it matter whether people know the item?"),
    "study.faithfulness": About("Are faithful explanations rated higher?"),
    "study.consistency": About("Are consistent explanations rated higher?"),
    "study.over_reliance": About("Do people accept a bad pick that is well explained?"),
    "monitor.catalog": About(
        "Were the served items in the catalog?",
        "First see that the catalog is the one of that time. Then add the guard 'ground'.",
    ),
    "monitor.rules": About(
        "Did the lists keep the rules?", "Add the guard 'constraints', which enforces them."
    ),
    "monitor.refusals": About(
        "Did users get the model's list?",
        "Look at what changed when it began: the prompt, the model's version, its rate limits.",
    ),
    "monitor.exposure": About(
        "Has attention narrowed to fewer, or more popular items?",
        "A refit on the system's own clicks does that. The guard 'exposure' works against it.",
    ),
    "monitor.groups": About(
        "Do groups of users fare alike?",
        "The groups may also ask for other things. The audit's fairness.attributes changes the "
        "attribute alone, and so shows whether it is the cause.",
    ),
    "monitor.explanations": About(
        "Are explanations still given, and worded as before?",
        "If you changed nothing, the model may have changed. Audit explainability again.",
    ),
}
