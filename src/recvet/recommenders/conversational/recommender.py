"""One turn of a conversation: listen, ask or search, rank, and reply."""

from collections.abc import Sequence
from typing import Any, Literal

from recvet.config.schema import Count
from recvet.core.messages import Answer, Message, Request, profile_of, with_user
from recvet.reading.wishes.rules import Wishes
from recvet.recommenders.base import Parts
from recvet.recommenders.conversational import doubts, planning
from recvet.recommenders.conversational.doubts import Doubt
from recvet.recommenders.conversational.listening import Listener
from recvet.recommenders.conversational.planning import Plan
from recvet.recommenders.conversational.records import Record, Records
from recvet.recommenders.conversational.speaking import Speaker
from recvet.recommenders.prompted.base import Prompted, PromptedSettings, platform_rules
from recvet.recommenders.prompted.shortlisting import Shortlist


class ConversationalSettings(PromptedSettings):
    ask: bool = True
    remember: Literal["session", "user"] = "session"
    conversations: Count = 10_000


class Conversational(Prompted):
    """The LLM steers, but rules are read and applied without it, so that it cannot lose one."""

    name = "conversational"
    settings_model = ConversationalSettings
    most_llm_calls = 2
    has_memory = True
    reads = (*(Prompted.reads or ()), "session")

    def __init__(self, settings: Any, parts: Parts) -> None:
        super().__init__(settings, parts)
        self._wording = self.prompts.dialogue
        self._records = Records(
            lambda user: settings.remember == "user" and parts.may_remember(user),
            settings.conversations,
        )
        self._listener = Listener(self._wording, self.wish_reader)
        self._speaker = Speaker(self._wording, self.wish_reader, self.inventory.catalog)

    def forget(self, user: str) -> None:
        super().forget(user)
        self._records.forget(user)

    async def recommend(self, request: Request) -> Answer:
        said = [message for message in request.messages if message.role != "system"]
        record = self._records.get(request)
        news = record.news(said)
        record = self._listener.heed(record, news).having_heard(said)
        self._records.put(request, record)
        answer, notes = await self._turn(request, record, max(said, news, key=len))
        self._records.amend(request, answer.text or "", notes)
        return answer

    async def _turn(
        self, request: Request, record: Record, turns: list[Message]
    ) -> tuple[Answer, list[str]]:
        """The answer, and what the LLM has added to the profile."""
        last = turns[-1].content if turns and turns[-1].role == "user" else ""
        wants_a_list = not last or bool(request.candidates or self._listener.wants_a_list(last))
        if self._listener.wants_to_see(last) and not wants_a_list:
            return self._speaker.showing(record), []
        wishes = self._wishes(request, record, turns)
        profile = ". ".join(filter(None, [request.user.profile, *record.notes]))
        case = Shortlist(self.retriever, with_user(request, profile=profile or None), wishes)
        trace: dict[str, Any] = {"rules": self.wish_reader.echo(record.wishes)}
        if doubt := doubts.conflict(case, self.wish_reader, self._wording):
            return self._speaker.asking(doubt, trace), []
        may_ask = not wants_a_list and self._may_ask(request, turns)
        latest = self.wish_reader.read(turns[-1:])
        doubt = doubts.ambiguity(wishes, latest, self.inventory, self._wording)
        if doubt and may_ask:
            return self._speaker.asking(doubt, trace), []
        notes: list[str] = []
        if last:
            reply, plan = await self._plan(case, turns, may_ask)
            notes = self._listener.vetted(plan.note, last, record.notes)
            move = "ask" if plan.ask and may_ask else self._search(case, plan)
            trace["plan"] = {"reply": reply, "move": move}
            if move == "ask":
                return self._speaker.asking(Doubt("llm", plan.ask), trace), notes
        if may_ask and case.is_blank:
            return self._speaker.asking(Doubt("taste", self._wording.what_taste), trace), notes
        choice = await self.rank(case, self.brief(case))
        answer = self.answer(case, choice._replace(trace=trace | choice.trace))
        return self._speaker.presenting(answer, wishes, doubt), notes

    def _wishes(self, request: Request, record: Record, turns: list[Message]) -> Wishes:
        """The platform's rules and the given profile are read anew each time, and never kept."""
        system = [message for message in request.messages if message.role == "system"]
        given = self.wish_reader.read([*system, *profile_of(request)])
        standing = self.wish_reader.read(turns, given).rules if given else ()
        return Wishes(rules=(*(r for r in given.rules if r in standing), *record.wishes.rules))

    def _may_ask(self, request: Request, turns: Sequence[Message]) -> bool:
        """Only where someone will answer, and never twice in a row."""
        own = [turn for turn in turns if turn.role == "assistant"][-1:]
        has_asked = any(
            turn.content.rstrip().endswith("?") and "\n" not in turn.content.strip() for turn in own
        )
        return bool(self.settings.ask and (request.session or own) and not has_asked)

    async def _plan(self, case: Shortlist, turns: list[Message], may_ask: bool) -> tuple[str, Plan]:
        assert self.parts.llm is not None
        known = self.brief(case, with_words=False)
        prompt = planning.plan_prompt(self._wording, known, turns, self.things, may_ask)
        messages = [*platform_rules(case.request), Message(role="user", content=prompt)]
        reply = await self.parts.llm.write(messages, case.request.seed, planning.TOKENS_OF_A_PLAN)
        return reply, planning.read_plan(reply, self._wording)

    def _search(self, case: Shortlist, plan: Plan) -> str | None:
        """Let the plan move the shortlist. The trace's word for that, or None if it does not."""
        query = plan.search or plan.prose
        terms = self.wish_reader.terms(query)
        if not (plan.search or terms):
            return None
        pull = planning.pull_of(query, terms, self.retriever, case.allowed, self._wording.searched)
        if pull is None:
            return None
        case.pulls.append(pull)
        return "search" if plan.search else "search_from_prose"
