"""From an app's prompt to a Request."""

import re
from dataclasses import dataclass

from recvet.core.messages import Message, Request, User
from recvet.guards.kit import Kit
from recvet.language.tables.serving import ServingWording
from recvet.reading.wishes.cues import any_of, compiled
from recvet.serve.chat.lists import ListLifter, Lists
from recvet.serve.chat.protocol import ChatRequest, Extra
from recvet.serve.limits import admitted

_LIST_ENTRY = re.compile(r"^[ \t]{0,8}(?:[-*•]|\d{1,4}[.)]) .*", re.MULTILINE)


@dataclass
class Wanted:
    k: int | None = None
    explain: bool = False


class WantReader:
    """How many items the words ask for, and whether with reasons."""

    def __init__(self, wording: ServingWording, domain: str) -> None:
        self._numbers = {word.casefold(): number for word, number in wording.numbers.items()}
        spelt = "|".join(map(re.escape, wording.numbers))
        # Not a year, a decimal, a price, or the start of "3-hour".
        number = rf"([1-9]\d{{0,2}}|{spelt})(?![\w%/'’-]|[.,:]\d)"
        number += rf"(?! {any_of(wording.units)})"
        things = any_of([re.escape(domain), *wording.things])
        counts = (cue.replace("<n>", number).replace("<things>", things) for cue in wording.counts)
        self._count = compiled(f"(?m){any_of(counts)}")
        self._reasons = compiled(any_of(wording.reasons))
        self._no_reasons = compiled(any_of(wording.no_reasons))

    def read(self, messages: list[Message]) -> Wanted:
        """The latest word of the user counts, and else the platform's."""
        wanted = Wanted()
        said = (message for message in messages if message.role != "assistant")
        for message in sorted(said, key=lambda message: message.role == "user"):
            # "Top 10" may be a title.
            text = _LIST_ENTRY.sub("", message.content)
            if found := self._count.search(text):
                word = next(filter(None, found.groups())).casefold()
                wanted.k = int(word) if word.isdecimal() else self._numbers.get(word)
            if self._reasons.search(text):
                wanted.explain = not self._no_reasons.search(text)
        return wanted


class Asker:
    def __init__(self, kit: Kit) -> None:
        self._config, wording = kit.setup.config, kit.setup.pack.serving
        self._wants = wording and WantReader(wording, self._config.domain)
        self._lifter = ListLifter(wording, kit) if wording and kit.training is not None else None

    def request(self, chat: ChatRequest) -> Request:
        extra, config = chat.recvet or Extra(), self._config
        # The limits hold before any word is read.
        messages = admitted(Request(k=1, messages=chat.conversation()), config).messages
        wanted = self._wants.read(messages) if self._wants else Wanted()
        lists = Lists(messages)
        if self._lifter and extra.intent != "reply":
            lists = self._lifter.lift(messages)
        return Request(
            k=extra.k or min(wanted.k or config.k, config.serve.max_k),
            user=User(id=chat.user, history=extra.history or lists.history),
            messages=lists.messages,
            candidates=extra.candidates or lists.candidates,
            intent=extra.intent,
            explain=wanted.explain if extra.explain is None else extra.explain,
            language=extra.language or config.language,
            session=extra.session,
            context=extra.context,
            seed=chat.seed,
        )
