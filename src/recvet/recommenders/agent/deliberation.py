"""One request's steps: plan, choose, verify, reflect, and choose again.

Nothing here holds the memory. So neither an item's text nor the LLM has a way to write to it.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from recvet.core.messages import Message, profile_of
from recvet.language.pack import fill
from recvet.language.tables.agency import AgentWording, Task
from recvet.recommenders.agent.protocol import DONE, MOST_CALLS, RECALL, read_calls
from recvet.recommenders.agent.tools import DROP, FINDING, ToolError, Tools, Workspace
from recvet.recommenders.agent.verifiers import Objection, Verifiers
from recvet.recommenders.choosing import Choice, listing
from recvet.recommenders.prompted.base import Prompted, one_line

_MOST_TURNS = 3
_MOST_REVIEWED = 20
_LONGEST_LOOKED_UP = 400


@dataclass
class Deliberation:
    """A step is one call to the LLM. Without `verifiers`, its first list stands."""

    agent: Prompted
    wording: AgentWording
    tools: Tools
    verifiers: Verifiers | None
    work: Workspace
    lead: Sequence[Message] = ()
    steps: list[dict[str, Any]] = field(default_factory=list)
    asks_to_recall: bool = False
    asked_about: list[int] = field(default_factory=list)

    async def run(self, max_steps: int) -> Choice:
        if max_steps > 1:
            await self._plan()
        choice = await self._choose()
        while self.verifiers:
            choice, objections = self.verifiers.verify(choice, self.work)
            self.steps[-1]["objections"] = [each._asdict() for each in objections]
            if len(self.steps) >= max_steps or not await self._reflect(choice, objections):
                break
            if len(self.steps) < max_steps:
                again = await self._choose()
                # An unusable second try must not undo a usable first.
                choice = again if again.chosen else choice._replace(trace=again.trace)
            else:
                choice = choice._replace(trace={})
        return choice._replace(trace=self.trace)

    @property
    def trace(self) -> dict[str, Any]:
        return {"steps": self.steps, "unusable_steps": sum(not s["usable"] for s in self.steps)}

    async def _plan(self) -> None:
        request = self.work.request
        said = [m.content for m in (*profile_of(request), *request.messages) if m.role == "user"]
        if words := " / ".join(filter(None, map(one_line, said[-_MOST_TURNS:]))):
            used = await self._act("plan", self.wording.plan, words, {*FINDING, RECALL})
            self.asks_to_recall |= RECALL in used
            self.asked_about = [*self.work.looked_up]

    async def _choose(self) -> Choice:
        work = self.work
        brief = self.agent.brief(work)
        if work.looked_up:
            facts = self._listing(work.looked_up, _LONGEST_LOOKED_UP)
            # Their numbers would clash with the candidates'.
            for line in facts.splitlines():
                brief += "\n" + fill(self.wording.looked_up, text=line.partition(" ")[2])
        choice = await self.agent.rank(work, brief, self.lead)
        self.steps.append({"step": "choose", "usable": choice.chosen > 0, **choice.trace})
        return choice

    async def _reflect(self, choice: Choice, objections: list[Objection]) -> bool:
        """Whether it has changed anything."""
        parts = [self._listing(list(choice.rows[:_MOST_REVIEWED])), self.agent.brief(self.work)]
        if removed := [each.title for each in objections if each.verifier == "fairness"]:
            parts.append(fill(self.wording.objected, text="; ".join(removed)))
        used = await self._act("reflect", self.wording.reflect, "\n".join(parts), {*FINDING, DROP})
        return bool(used - {DONE})

    async def _act(self, step: str, task: Task, question: str, tools: Collection[str]) -> set[str]:
        """Ask for tool calls and run them. Gives the tools that worked."""
        assert self.agent.parts.llm is not None
        messages = [Message(role="system", content=task.instructions)]
        for asked, answered in task.examples:
            messages.append(Message(role="user", content=asked))
            messages.append(Message(role="assistant", content=answered))
        messages.append(Message(role="user", content=question))
        reply = await self.agent.parts.llm.list(messages, self.work.request.seed, MOST_CALLS)
        used, calls = set(), []
        for call in read_calls(reply, {*tools, DONE}):
            try:
                result = {"result": self.tools.run(call, self.work)} if call.argument else {}
                used.add(call.tool)
            except ToolError as error:
                result = {"error": str(error)}
            calls.append(call._asdict() | result)
        self.steps.append({"step": step, "usable": bool(used), "reply": reply, "calls": calls})
        return used

    def _listing(self, rows: list[int], description: int = 0) -> str:
        inventory, request = self.agent.inventory, self.work.request
        return listing([inventory.describe(int(row), request) for row in rows], description)
