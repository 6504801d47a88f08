"""`reranker`: a retriever makes a shortlist, and an LLM puts it in order."""

from typing import Any, Literal

from recvet.config.schema import Count
from recvet.core.messages import Answer, Message, Request
from recvet.language.pack import fill
from recvet.reading.answers.markup import without_thoughts
from recvet.recommenders.prompted.base import Prompted, PromptedSettings, one_line
from recvet.recommenders.prompted.demonstrating import demonstrations
from recvet.recommenders.prompted.shortlisting import Shortlist

_RECENT_ITEMS = 5
_TOKENS_OF_A_REFLECTION = 48
_LONGEST_REFLECTION = 300


class RerankerSettings(PromptedSettings):
    style: Literal["zero_shot", "few_shot", "recent"] = "zero_shot"
    examples: Count = 2


class Reranker(Prompted):
    name = "reranker"
    settings_model = RerankerSettings
    most_llm_calls = 2

    @classmethod
    def llm_calls(cls, settings: Any) -> int:
        return 2 if settings.style == "recent" else 1

    async def recommend(self, request: Request) -> Answer:
        case, settings = self.case(request), self.settings
        brief = self.brief(case)
        lead: list[Message] = []
        trace: dict[str, Any] = {"rules": self.wish_reader.echo(case.wishes)}
        if settings.style == "few_shot":
            lead = demonstrations(self.inventory, case, settings.examples, self.parts.seed)
            trace["examples"] = len(lead) // 2
        elif settings.style == "recent":
            trace["reflection"] = reflection = await self._reflect(case)
            if reflection:
                brief += "\n" + fill(self.prompts.lately, text=reflection)
        choice = await self.rank(case, brief, lead)
        return self.answer(case, choice._replace(trace=trace | choice.trace))

    async def _reflect(self, case: Shortlist) -> str:
        assert self.parts.llm is not None
        if not (titles := self.titles(case.past.liked[-_RECENT_ITEMS:])):
            return ""
        question = Message(role="user", content=fill(self.prompts.reflect, titles=titles))
        reply = await self.parts.llm.write([question], case.request.seed, _TOKENS_OF_A_REFLECTION)
        return one_line(without_thoughts(reply) or "", _LONGEST_REFLECTION)
