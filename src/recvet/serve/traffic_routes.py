"""Feedback on answers, and the state of the experiment."""

from datetime import UTC, datetime
from typing import Literal, get_args

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from recvet.core.messages import Text
from recvet.serve.errors import HttpError
from recvet.serve.experiment import Experiment
from recvet.serve.limits import checked_id
from recvet.serve.recording import Recorder
from recvet.serve.service import Service
from recvet.serve.traffic.design import Incident
from recvet.serve.traffic.records import Feedback
from recvet.serve.traffic.stopping import SEEN, Comparison, Tally, compared, is_split_sound


class FeedbackOn(Feedback):
    """`id` is the answer's, or the chat completion's."""

    id: Text


class Stop(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reason: Text = Field(min_length=1, max_length=500)


class Split(BaseModel):
    """The users of an A/B test, and whether they fall as `share` says."""

    control: int
    treatment: int
    is_sound: bool


class Status(BaseModel):
    name: str
    kind: str
    share: float
    state: Literal["running", "paused", "stopped"]
    started: datetime
    stopped: datetime | None
    reason: str | None
    users: int
    split: Split | None
    incidents: dict[str, Comparison]


def traffic_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["live traffic"])

    def running() -> tuple[Experiment, Recorder]:
        if not (service.experiment and service.recorder):
            raise HttpError(404, "no_experiment", "The config has no [experiment] table.")
        return service.experiment, service.recorder

    @router.post("/feedback", status_code=204)
    async def give_feedback(given: FeedbackOn) -> None:
        if service.recorder is None:
            raise HttpError(409, "no_log", "Feedback needs the log, but serve.log_days is 0.")
        answer_id = checked_id(given.id, "id").removeprefix("chatcmpl-")
        await service.recorder.take_feedback(
            answer_id, Feedback(**given.model_dump(exclude={"id"}))
        )

    @router.get("/experiment")
    async def read_experiment() -> Status:
        """Its intervals and verdicts hold however often it is read."""
        experiment, recorder = running()
        await recorder.try_to_flush()
        return _status(experiment, recorder)

    @router.post("/experiment/stop")
    async def stop_experiment(stop: Stop) -> Status:
        """For good, and on every replica."""
        experiment, recorder = running()
        await recorder.stop_experiment(f"by hand: {stop.reason}")
        return _status(experiment, recorder)

    return router


def _status(experiment: Experiment, recorder: Recorder) -> Status:
    assert recorder.standing is not None
    design, (started, stopped, reason, tallies) = experiment.design, recorder.standing
    seen = tallies.get(SEEN, Tally())
    split = Split(**seen._asdict(), is_sound=is_split_sound(design, seen))
    return Status(
        name=design.name,
        kind=design.kind,
        share=design.share,
        state="stopped" if stopped else "running" if experiment.is_running else "paused",
        started=datetime.fromtimestamp(started, UTC),
        stopped=datetime.fromtimestamp(stopped, UTC) if stopped else None,
        reason=reason,
        users=sum(seen),
        split=None if design.is_paired else split,
        incidents={
            incident: compared(design, incident, tallies.get(incident, Tally()))
            for incident in get_args(Incident)
        },
    )
