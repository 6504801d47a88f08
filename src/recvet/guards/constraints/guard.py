"""The guard itself: it reads the rules first, and has the last word on the list."""

from functools import partial

from pydantic import Field

from recvet.core.errors import InputError
from recvet.core.long_texts import aside_if_long, characters_in
from recvet.core.messages import Answer, Item, Request
from recvet.guards.base import Guard, Inner, Rehearsal, Settings, Stage
from recvet.guards.case import Case, with_items
from recvet.guards.constraints import hearing
from recvet.guards.constraints.demands import Demand, Demands, demands_of, leanings
from recvet.guards.constraints.filling import filled
from recvet.guards.constraints.platform import RuleTable, platform_demands
from recvet.guards.constraints.sessions import Session, Sessions
from recvet.guards.constraints.telling import Teller, is_private
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.revising import settled
from recvet.reading.wishes.rules import Mask, Rule

_MOST_NOTED = 50


class ConstraintsSettings(Settings):
    rules: list[RuleTable | str] = []
    show_platform_rules: bool = True
    liked_share: float = Field(0.3, ge=0, le=1)


class Constraints(Guard):
    name = "constraints"
    stage = Stage.CONSTRAINTS
    settings_model = ConstraintsSettings
    reads = ("messages", "user.profile", "session")
    needs_wording = ("wishes",)
    remembers = True

    async def fit(self, rehearse: Rehearsal) -> None:
        kit, pack = self.kit, self.kit.setup.pack
        assert pack.wishes is not None
        self._catalog = kit.inventory.catalog
        self.reader = WishReader(self._catalog, pack, kit.reader, quotas=True)
        self._teller = Teller(pack.wishes, self.settings.show_platform_rules)
        rules, origin = self.settings.rules, kit.setup.origin
        self._platform = platform_demands(rules, self.reader, self._catalog, origin)
        if understood := [rule for each in self._platform for rule in each.rules]:
            said = "; ".join(self._teller.for_the_trace(understood))
            if not Demands(self._platform, len(self._catalog)).mask.any():
                raise InputError(f"{origin}: no item meets all these rules: {said}.")
            kit.notices.append(f"The guard 'constraints' holds every list to: {said}.")

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        sessions, asked = Sessions(self.kit.state), case.asked
        hear = partial(self._heard, case, await sessions.get(asked), request.k)
        session, demands = await aside_if_long(characters_in(asked), hear)
        # Before the model is asked, so that a rule outlasts a call that fails.
        if asked.session:
            await sessions.put(asked, session)
        if demands:
            answer = await self._held(case, request, inner, Demands(demands, len(self._catalog)))
        else:
            answer = await inner(request)
        if asked.session and (shown := [i.id for i in case.items(answer, request) if i.id]):
            await sessions.put_shown(asked, shown[: request.k])
        return answer

    def forget(self, user: str) -> None:
        self.reader.forget_texts()

    def _heard(self, case: Case, session: Session, k: int) -> tuple[Session, list[Demand]]:
        session = hearing.continued(session, case.asked.messages, self.reader, self._catalog)
        before = hearing.standing(case, self.reader)
        wishes = settled((*session.platform, *session.user), before)
        standing = set(wishes.rules)
        likings = [rule for rule in before.rules if rule in standing]
        return session, [
            *self._platform,
            *demands_of(wishes, self._catalog),
            *leanings(likings, self._catalog, round(self.settings.liked_share * k)),
        ]

    async def _held(self, case: Case, request: Request, inner: Inner, demands: Demands) -> Answer:
        self.note(case, "understood", rules=self._teller.for_the_trace(demands.rules))
        if demands.overruled:
            self.note(case, "overruled", rules=self._teller.for_the_trace(demands.overruled))
        offered = case.allowed
        case.narrow(demands.mask)
        narrowed = self._without_breaking_candidates(case, request, demands.mask)
        if (offered.any() and not case.allowed.any()) or (
            request.candidates and not narrowed.candidates
        ):
            self.note(case, "left the model out", why="no item meets the rules")
            return self._told(case, Answer(), [], demands, nothing=demands.clash(offered))
        answer = await inner(narrowed)
        if not (listed := case.items(answer, request)):
            return answer
        sound, size = self._sound(case, listed, demands), min(len(listed), request.k)
        kept, added, unmet = filled(case, sound, demands.quotas, size)
        if demands.quotas and (gone := [i.id for i in sound.values() if i not in kept]):
            self.note(case, "made room", items=gone[:_MOST_NOTED])
        if added:
            self.note(case, "filled", items=[item.id for item in added])
        items = [*kept, *added]
        why = {"unmet": [rule for each in unmet for rule in each.rules if rule.stance != "liked"]}
        why["too_few" if items else "nothing"] = self._causes(
            case, demands, offered, len(items), size
        )
        return self._told(case, answer, items, demands, **why)

    def _without_breaking_candidates(self, case: Case, request: Request, mask: Mask) -> Request:
        rows = map(self.kit.inventory.row_of, request.candidates)
        pairs = zip(request.candidates, rows, strict=True)
        offer = [item for item, row in pairs if row is not None and mask[row]]
        if not (withheld := len(request.candidates) - len(offer)):
            return request
        self.note(case, "withheld candidates", count=withheld)
        return request.model_copy(update={"candidates": offer})

    def _sound(self, case: Case, listed: list[Item], demands: Demands) -> dict[int, Item]:
        sound: dict[int, Item] = {}
        for place, item in enumerate(listed):
            row = case.row(item)
            if row is not None and demands.mask[row] and row not in sound:
                sound[row] = item
            elif place >= _MOST_NOTED:
                continue
            elif row is None or row in sound:
                self.note(case, "removed", why="not in the catalog" if row is None else "repeated")
            else:
                broken = demands.broken_by(row)
                which = {} if is_private(broken[0]) else {"id": item.id}
                self.note(
                    case, "removed", **which, why="; ".join(self._teller.for_the_trace(broken))
                )
        return sound

    def _causes(
        self, case: Case, demands: Demands, offered: Mask, length: int, size: int
    ) -> list[Rule]:
        """The rules that keep the list short, if it is they that do."""
        if length >= case.asked.k:
            return []
        # Not by `case.allowed`, which an abstention further in has narrowed too.
        left = int((offered & demands.mask).sum())
        is_cut_by_quotas = bool(demands.quotas) and length < size
        causes = demands.clash(offered) if left < case.asked.k or is_cut_by_quotas else []
        counted = [rule for each in demands.quotas for rule in each.rules if rule.stance != "liked"]
        return [*causes, *(counted if length < min(size, left) else [])]

    def _told(
        self, case: Case, answer: Answer, items: list[Item], demands: Demands, **why: list[Rule]
    ) -> Answer:
        if causes := [rule for rules in why.values() for rule in rules]:
            self.note(case, "fell short", rules=self._teller.for_the_trace(causes))
        followed = [rule for rule in demands.rules if items and rule not in why.get("unmet", ())]
        text = self._teller.text(following=followed, overruled=demands.overruled, **why)
        return with_items(answer, items, text)
