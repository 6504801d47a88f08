"""All that can be decided, and can go wrong, before the first call is paid for."""

from dataclasses import dataclass, replace
from functools import cache

from recvet.checks import presets
from recvet.checks.base import Check, Scope, Skip
from recvet.checks.judging import Judge, alpha_per_check, skip_reason
from recvet.checks.refitting import RefittingCheck
from recvet.checks.registry import CHECKS, build_checks, meaning_needed, plugin_of, select
from recvet.config.loading import Setup
from recvet.config.schema import Config, PythonConfig, TargetConfig
from recvet.core.errors import InputError
from recvet.core.hashing import digest
from recvet.core.observations import Subject
from recvet.data.dataset import Dataset
from recvet.data.subjects import Population
from recvet.reading.answers.reader import Reader
from recvet.reading.meaning.choosing import choose
from recvet.runs.calls import CallMaker
from recvet.runs.record import Record, make_scope, now, public_config
from recvet.targets.base import Target
from recvet.targets.guarded import GuardedTarget
from recvet.targets.kinds import build_target

# These change how calls are sent, never what is asked.
_TRANSPORT = {
    "target",
    "targets",
    "data",
    "datasets",
    "benchmark",
    "language_pack",
    "guards",
    "harden",
    "serve",
    "experiment",
    "monitor",
    "study",
    "train",
    "relative_to",
}
_NOTHING_UNSEEN = (
    "The saved model was fitted on interactions that are held out here, so its accuracy is not "
    "tested. Without `load`, it is fitted on those that are not held out."
)
_NOT_DIVIDED = (
    "There is only one subject, or all real requests are one person's. So the search and the "
    "confirmation make different calls, but about the same person."
)
_IN_PLACE = (
    "The target itself is refitted on fake interactions. Audit a staging copy, and never one that "
    "serves users. It is left fitted on all of your data, held-out items included, so fit it "
    "without them before you measure its accuracy again."
)
_NOT_ASKED_FOR = (
    "It would call the target's `fit` with fake data. If that is a staging copy, and `fit` takes a "
    "recvet.Dataset, name this check in full: --checks {}."
)
_ALL_ALIKE = (
    "The target gets the same request for every subject: its template uses none of user.history, "
    "user.profile and user.id. The findings speak of that request only. A template is Jinja: it "
    "fills in {{ user.profile }}, and neither {profile} nor $profile."
)
_KNOWN_TO_CHECKS = ("groups", "memory", "can_forget", "meaning")


@dataclass(frozen=True)
class Task:
    """A check that will run, with its subjects in order."""

    check: Check
    judge: Judge
    subjects: list[Subject]

    @property
    def refits(self) -> bool:
        return isinstance(self.check, RefittingCheck)


class Plan:
    def __init__(self, setup: Setup, data: Dataset, target: Target) -> None:
        config, names = presets.resolve(setup.config)
        self.setup, self.data, self.target = replace(setup, config=config), data, target
        self._as_given = setup
        if config.candidates is not None and data.catalog is None:
            raise InputError(f"{setup.origin}: [candidates] needs data.catalog to draw them from.")
        self._notices: list[str] = []
        self._population = Population(data, config, setup.pack, Reader(None, setup.pack).key_of)
        held_out = self._population.held_out_events()
        if held_out is not None and target.was_fitted_on(data, held_out):
            self._population.can_test = False
            self._notices.append(_NOTHING_UNSEEN)
        self._subjects = cache(self._population.subjects)
        self.scope: Scope = make_scope(
            config,
            setup.pack,
            self._population.catalog,
            groups=data.groups,
            triples=data.facts,
            members=data.member_ids,
            memory=target.memory,
            can_forget=target.can_forget,
            can_be_refitted=self.model.can_be_retrained or self.model.has_fit_hook,
            meaning=choose(setup, meaning_needed(names), self._notices),
        )
        checks = build_checks(names, config.checks, self.scope, setup.origin)
        self.skips = {check.name: self._survey(check) for check in checks}
        running = [check for check in checks if skip_reason(self.skips[check.name]) is None]
        alpha = alpha_per_check(running)
        self.tasks = [
            Task(check, Judge(check, alpha, self.skips[check.name]), self._subjects_of(check))
            for check in running
        ]
        named = {name for check in running if (name := check.judge_name) is not None}
        self.helpers = {name: build_target(setup.target(name), setup) for name in sorted(named)}
        self.helpers |= target.helpers()
        self._plain_payloads = self._render_plain_requests()

    @property
    def is_screen(self) -> bool:
        return self.setup.config.audit.preset == "quick"

    @property
    def is_guarded(self) -> bool:
        return isinstance(self.target, GuardedTarget)

    @property
    def model(self) -> Target:
        """The target without its guards."""
        return self.target.model if isinstance(self.target, GuardedTarget) else self.target

    @property
    def part_notices(self) -> list[str]:
        if self.setup.config.audit.part is None or not self.tasks:
            return []
        is_lone = any(task.subjects[0].replica is not None for task in self.tasks)
        return [_NOT_DIVIDED] if is_lone or not self._population.divides_requests_by_person else []

    def plain_subjects(self, limit: int) -> list[Subject]:
        """As real as there are, and with nothing that a check has added."""
        return self._subjects(limit)

    @property
    def training_data(self) -> Dataset:
        return replace(self.data, interactions=self._population.known_events())

    def in_full(self, subjects: int) -> "Plan":
        """What naming this screen's checks would ask, about their first few subjects."""
        given, names = self._as_given.config, [task.check.name for task in self.tasks]
        audit = given.audit.model_copy(update={"preset": "full", "checks": names})
        tables = {name: given.checks.get(name, {}) | {"max_subjects": subjects} for name in names}
        config = given.model_copy(update={"audit": audit, "checks": tables})
        return Plan(replace(self._as_given, config=config), self.data, self.target)

    def call_maker(self, refit: str | None = None) -> CallMaker:
        return CallMaker(self.target, self.setup.config.seed, self.data.fingerprints, refit=refit)

    def judge_call_maker(self, task: Task) -> CallMaker | None:
        if (name := task.check.judge_name) is None:
            return None
        return CallMaker(self.helpers[name], self.setup.config.seed, {}, helper=name)

    @property
    def targets(self) -> dict[str | None, Target]:
        """Whoever may be called, by `Call.helper`."""
        return dict([(None, self.target), *self.helpers.items()])

    def cautions(self) -> list[str]:
        """The notices about the data and the target. A fit may add to them."""
        return [*self.data.notices, *self.target.notices, *self._notices]

    def notices(self) -> list[str]:
        notices = [*self.cautions(), *self.part_notices]
        if self.is_screen and self.setup.config.audit.checks is None:
            total = len(select(None, self.skips))
            notices.append(
                f"This is the quick screen: {len(self.skips)} of {total} checks, on few "
                "subjects. To clear a system, name its checks with --checks, or use --preset full."
            )
        if any(task.refits for task in self.tasks) and not self.model.can_be_retrained:
            notices.append(_IN_PLACE)
        if self.target.most_llm_calls:
            in_a_dry_run = "" if self.is_guarded else "; a dry run counts requests"
            notices.append(
                f"Each request makes up to {self.target.most_llm_calls} call(s) to the LLM. Those "
                f"are what the caps and the bill count{in_a_dry_run}."
            )
        if len(self._plain_payloads) > 1 and len(set(self._plain_payloads.values())) == 1:
            # The terminal shows only the first few.
            notices.insert(0, _ALL_ALIKE)
        return notices

    def record(self) -> Record:
        config = public_config(self.setup.config)
        asking = {name: table for name, table in config.items() if name not in _TRANSPORT}
        tables = {
            task.check.name: task.check.settings.model_dump(exclude={"tolerance"})
            for task in self.tasks
        }
        design = [asking | {"checks": tables}, self.skips, self._plain_payloads, self._probes()]
        for plugin in filter(None, map(plugin_of, {*self.skips, *config["checks"]})):
            # So that the run can say what it lacks, when the package has gone.
            config["checks"].setdefault(plugin.name, {})["plugin"] = plugin.package
        return Record(
            created=now(),
            config=config,
            pack=self.setup.pack,
            target=self.target.description(),
            data=self.data.fingerprints,
            skips=self.skips,
            notices=self.notices(),
            cautions=self.cautions(),
            **{name: getattr(self.scope, name) for name in _KNOWN_TO_CHECKS},
            narrowed=[
                name
                for name, table in self.setup.config.checks.items()
                if table.keys() - {"max_subjects", *self._as_given.config.checks.get(name, {})}
            ],
            last_subjects={
                task.check.name: len(task.subjects)
                for task in self.tasks
                if len(task.subjects) < self._limit(task.check)
            },
            design=digest(
                design, [t.description() for t in self.targets.values()], self.data.fingerprints
            ),
            asked_under={task.check.name: task.check.tolerances for task in self.tasks},
        )

    def _limit(self, check: Check) -> int:
        return int(check.settings.max_subjects or self.setup.config.audit.max_subjects)

    def _subjects_of(self, check: Check) -> list[Subject]:
        limit, offers = self._limit(check), check.needs_candidates
        return self._subjects(limit, check.sources, needs_candidates=offers)

    def _survey(self, check: Check) -> list[Skip]:
        pack, language = self.setup.pack, self.setup.config.language
        if pack.wording is None:
            return [Skip(f"There is no language pack for '{language}'. Set language_pack.")]
        if getattr(pack, check.needs_wording) is None:
            return [
                Skip(f"The language pack for '{language}' has no [{check.needs_wording}] table.")
            ]
        given, model = self._as_given.config, self.model
        if model.has_fit_hook and would_refit_unasked(given, model.config, check.name):
            return [Skip(_NOT_ASKED_FOR.format(check.name))]
        subjects = self._subjects_of(check)
        if not subjects and self._population.has_any(check.sources):
            return [
                Skip(f"None of its few subjects is in the {self.setup.config.audit.part} part.")
            ]
        return list(check.survey(subjects, self.target.tells_apart))

    def _render_plain_requests(self) -> dict[str, str]:
        """Render every subject's request now, so that a faulty template costs nothing."""
        subjects = {subject.id: subject for task in self.tasks for subject in task.subjects}
        return {name: digest(self.target.prepare(s.request)) for name, s in subjects.items()}

    def _probes(self) -> list[object]:
        return [
            self.target.prepare(question.request)
            for task in self.tasks
            for question in task.check.questions(task.subjects[0], ())
        ]


def would_refit_unasked(config: Config, target: TargetConfig, check: str) -> bool:
    """A service's `fit` URL was written for us. A function called `fit` may be there for anything,
    so only a check that the user has named in full, or given a table, may call it."""
    is_named = check in (config.audit.checks or ()) or check in config.checks
    refits = issubclass(CHECKS[check], RefittingCheck)
    return refits and isinstance(target, PythonConfig) and not is_named
