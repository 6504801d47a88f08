"""`generative`: an LLM names items freely, and its titles are grounded in the catalog."""

import asyncio
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from recvet.core.messages import Answer, Message, Request
from recvet.language.pack import fill
from recvet.recommenders.base import Arrays
from recvet.recommenders.choosing import Choice
from recvet.recommenders.inventory import Rows
from recvet.recommenders.prompted.base import Prompted, PromptedSettings, platform_rules
from recvet.recommenders.prompted.grounding import Grounded, Grounder, bare_titles
from recvet.recommenders.prompted.shortlisting import Shortlist
from recvet.recommenders.text.vectors import choose_model, item_vectors

_MOST_TITLES = 50
_MOST_PROBES = 10
_MOST_CITED = 3


class GenerativeSettings(PromptedSettings):
    embeddings: bool | str = True
    floor: float = Field(0.85, ge=0, le=1)
    gamma: float = Field(1.0, ge=0)
    probes: int = Field(_MOST_PROBES, ge=0, le=_MOST_PROBES, strict=True)

    @field_validator("embeddings")
    @classmethod
    def _beside_config(cls, model: bool | str, info: ValidationInfo) -> bool | str:
        folder = Path((info.context or {}).get("folder") or "", str(model))
        return str(folder.resolve()) if model and model is not True and folder.is_dir() else model


class Generative(Prompted):
    """The retriever only fills up a list that comes out short."""

    name = "generative"
    settings_model = GenerativeSettings
    most_llm_calls = 2 + _MOST_PROBES

    @classmethod
    def llm_calls(cls, settings: Any) -> int:
        return int(2 + settings.probes if settings.probes else 1)

    async def fit(self) -> None:
        await super().fit()
        profiling, wanted = self.inventory.pack.profiling, self.settings.embeddings
        usual = profiling.embeddings if profiling else ""
        model = choose_model(wanted if usual or wanted is not True else False, usual, self.notices)
        vectors = item_vectors(model, bare_titles(self.inventory)) if model else np.zeros((0, 0))
        self._adopt(model, vectors)

    def learned(self) -> Arrays:
        model, vectors = self._grounder.model or "", self._grounder.vectors.astype(np.float16)
        return {**super().learned(), "title_model": np.array(model), "title_vectors": vectors}

    def restore(self, learned: Arrays) -> None:
        super().restore(learned)
        model = choose_model(str(learned["title_model"]), "", self.notices)
        self._adopt(model, learned["title_vectors"])

    async def recommend(self, request: Request) -> Answer:
        case = self.case(request)
        if request.candidates:
            # Titles written blindly would hardly ever be among them.
            return self.answer(case, await self.rank(case, self.brief(case)))
        reply, titles = await self._generate(case, case.past.liked)
        trace = {
            "rules": self.wish_reader.echo(case.wishes),
            "reply": reply,
            "grounding": [self._traced(title) for title in titles],
        }
        picks = {title.row: title for title in titles if title.row is not None}
        choice = Choice.filled(picks, case.best(request.k), request.k, trace)
        if not request.explain:
            return self.answer(case, choice)
        own, spare = choice.rows[: choice.chosen], choice.rows[choice.chosen :]
        reasons = await self._reasons(case, [picks[row] for row in own])
        return choice.answer(self.inventory, [*reasons, *case.reasons(spare)])

    async def _generate(self, case: Shortlist, liked: Rows) -> tuple[str, list[Grounded]]:
        assert self.parts.llm is not None
        request, k = case.request, min(case.request.k, _MOST_TITLES)
        prompt = fill(self.prompts.generate, brief=self.brief(case, liked), k=k, things=self.things)
        messages = [*platform_rules(request), Message(role="user", content=prompt.strip())]
        reply = await self.parts.llm.list(messages, request.seed, k)
        return reply, self._grounder.ground(reply, case.allowed)

    async def _reasons(self, case: Shortlist, picks: list[Grounded]) -> list[str]:
        """An LLM's account of itself is no evidence, so it is tried on one liked item at a time.

        An item is cited if it alone brings the pick about, and no history at all does not.
        """
        probes = min(self.settings.probes, self.settings.history) if picks else 0
        probed = case.past.liked[::-1][:probes]
        histories = [[], *([row] for row in probed)] if len(probed) else []
        replies = await asyncio.gather(
            *(self._generate(case, np.array(history, np.intp)) for history in histories)
        )
        blank, *alone = [{title.row for title in titles} for _, titles in replies] or [set()]
        reasons = []
        for pick in picks:
            causes = [row for row, rows in zip(probed, alone, strict=True) if pick.row in rows]
            if pick.row in blank:
                reason = self.prompts.generated_anyway
            elif causes:
                titles = self.wording.listed(
                    [self.inventory[row].label for row in causes[:_MOST_CITED]]
                )
                reason = fill(self.prompts.generated_for, titles=titles)
            else:
                reason = self.prompts.generated
            reasons.append(f"{reason} {self.prompts.nearest}" if pick.how == "nearest" else reason)
        return reasons

    def _adopt(self, model: str | None, vectors: Any) -> None:
        floor, gamma = self.settings.floor, self.settings.gamma
        self._grounder = Grounder(self.inventory, model, vectors.astype(np.float32), floor, gamma)

    def _traced(self, title: Grounded) -> dict[str, Any]:
        item = None if title.row is None else self.inventory[title.row].id
        return {"written": title.written, "how": title.how, "id": item, "likeness": title.likeness}
