"""Every key of recvet.toml."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationInfo,
    model_validator,
)
from yarl import URL

from recvet.core.errors import suggest
from recvet.core.messages import Request, User

REQUEST_FIELDS = (*Request.model_fields, *(f"user.{name}" for name in User.model_fields))


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    is_in_home = path.parts[:1] == ("~",)
    return path.expanduser() if is_in_home else folder / path


def _variable_name(name: str) -> str:
    # Keys such as "hf_..." are valid names too, and would be printed as one that is not set.
    looks_like_key = any(len(word) >= 24 and not word.isupper() for word in name.split("_"))
    if looks_like_key or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("give the name of an environment variable, not the secret itself")
    return name


def _http_url(url: str) -> str:
    try:
        parsed = URL(url)
    except ValueError:
        raise ValueError("this is not a valid URL") from None
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise ValueError("a URL starts with http:// or https://")
    return url


def _no_url(path: object) -> object:
    if "://" in str(path):
        raise ValueError("put a URL into an environment variable, and name that in database_env")
    return path


def _request_field(name: str) -> str:
    full_name = f"user.{name}" if name in User.model_fields else name
    if full_name not in REQUEST_FIELDS:
        raise ValueError(f"a request has no field '{name}'. {suggest(name, REQUEST_FIELDS)}")
    return full_name


FilePath = Annotated[Path, AfterValidator(_beside_config)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
Count = Annotated[int, Field(ge=1, strict=True)]
Part = Literal["search", "confirmation"]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True
    )


class DataConfig(Section):
    catalog: FilePath | None = None
    interactions: FilePath | None = None
    users: FilePath | None = None
    requests: FilePath | None = None
    triples: FilePath | None = None
    members: FilePath | None = None
    columns: dict[str, str | dict[str, str]] = {}
    encoding: str | None = None
    date_format: str | None = None


class DatasetConfig(DataConfig):
    """One data set of a benchmark. The further keys replace the config's own, for it alone."""

    domain: str | None = Field(None, min_length=1)
    language: str | None = None
    language_pack: FilePath | None = None
    max_subjects: Count | None = None
    targets: list[str] | None = Field(None, min_length=1)


class Price(Section):
    """US dollars: a million tokens, or a call."""

    input: float = Field(0, ge=0)
    output: float = Field(0, ge=0)
    per_call: float = Field(0, ge=0)

    @property
    def by_token(self) -> bool:
        return bool(self.input or self.output)

    def of(self, prompt_tokens: int, completion_tokens: int) -> float:
        return self.per_call + (prompt_tokens * self.input + completion_tokens * self.output) / 1e6


class TargetConfig(Section):
    kind: str
    version: str | int | float | None = None
    concurrency: Count = 8
    timeout: float = Field(120, gt=0)
    retries: int = Field(3, ge=0, le=10)
    requests_per_minute: float | None = Field(None, gt=0)
    price: Price | None = None
    max_tokens: Count | None = None
    memory: bool | None = None
    accepts: list[Annotated[str, AfterValidator(_request_field)]] | None = None


class HttpConfig(TargetConfig):
    url: Annotated[str, AfterValidator(_http_url)] = Field(repr=False)
    api_key_env: VariableName | None = None
    headers_env: dict[str, VariableName] = {}


class ChatConfig(HttpConfig):
    kind: Literal["chat"]
    model: str
    temperature: float | None = Field(None, ge=0)
    prompt: FilePath | None = None
    cache: bool = False
    params: dict[str, Any] = Field({}, repr=False)


class ResponsePaths(Section):
    """Dotted paths into a reply. All but `items` and `text` start from one item."""

    items: str | None = None
    text: str | None = None
    id: str | None = None
    title: str | None = None
    explanation: str | None = None
    confidence: str | None = None
    score: str | None = None

    @model_validator(mode="after")
    def _finds_an_answer(self) -> Self:
        if self.items is None and self.text is None:
            raise ValueError('name the path to "items" or to "text"')
        return self


class ServiceConfig(HttpConfig):
    kind: Literal["service"]
    model: str | None = None
    request: FilePath | None = None
    response: ResponsePaths | None = None
    forget: Annotated[str, AfterValidator(_http_url)] | None = Field(None, repr=False)
    fit: Annotated[str, AfterValidator(_http_url)] | None = Field(None, repr=False)


class PythonConfig(TargetConfig):
    kind: Literal["python"]
    function: str
    # The function may not be safe to call from several threads.
    concurrency: Count = 1


class LocalConfig(TargetConfig):
    kind: Literal["local"]
    model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    temperature: float = Field(0.7, ge=0)
    prompt: FilePath | None = None
    cache: bool = False
    concurrency: Count = 32
    timeout: float = Field(1800, gt=0)


class BuiltinConfig(TargetConfig):
    """Its further keys are the recommender's own settings."""

    model_config = ConfigDict(extra="allow")

    kind: Literal["builtin"]
    name: str | None = None
    llm: str | None = None
    load: FilePath | None = None
    # The LLM's own table sets the pace and the time of each call to it.
    concurrency: Count = 32
    timeout: float = Field(86_400, gt=0)

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if self.name is None and self.load is None:
            raise ValueError('add a "name", such as "itemknn", or a saved model to "load"')
        return self


class TrainedConfig(TargetConfig):
    kind: Literal["trained"]
    load: FilePath
    device: str | None = None
    concurrency: Count = 1
    timeout: float = Field(1800, gt=0)


class PluginConfig(TargetConfig):
    """Any other kind. Its further keys are the plug-in's own settings.

    Whether it is installed is not asked here: a stored run can be read without its target.
    """

    model_config = ConfigDict(extra="allow")

    concurrency: Count = 1


TARGET_KINDS = ("chat", "service", "python", "local", "builtin", "trained")


def _tag(table: Any) -> str | None:
    kind = table.get("kind") if isinstance(table, Mapping) else getattr(table, "kind", None)
    return kind if kind is None or kind in TARGET_KINDS else "(plug-in)"


AnyTarget = Annotated[
    Annotated[ChatConfig, Tag("chat")]
    | Annotated[ServiceConfig, Tag("service")]
    | Annotated[PythonConfig, Tag("python")]
    | Annotated[LocalConfig, Tag("local")]
    | Annotated[BuiltinConfig, Tag("builtin")]
    | Annotated[TrainedConfig, Tag("trained")]
    | Annotated[PluginConfig, Tag("(plug-in)")],
    Discriminator(_tag),
]


class GuardConfig(Section):
    """Its further keys are the guard's own settings."""

    model_config = ConfigDict(extra="allow")

    kind: str

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_kind(cls, table: object) -> object:
        return {"kind": table} if isinstance(table, str) else table


class CandidatesConfig(Section):
    size: Count = 20
    source: Literal["similarity", "popularity"] = "similarity"
    plant_held_out: bool = False
    always: bool = True


class AuditConfig(Section):
    checks: list[str] | None = None
    preset: Literal["quick", "full"] | None = None
    max_subjects: Count = 300
    repeats: Count = 2
    early_stop: bool = True
    history: Count = 10
    held_out: float = Field(0.2, gt=0, lt=1)
    part: Part | None = None
    search_share: float = Field(0.2, gt=0, lt=1)


class HardenConfig(Section):
    """`settings` holds what each kind of guard is tried with. The `max_` keys are hard limits."""

    search_subjects: Count = 24
    before_subjects: Count = 96
    trials: int = Field(12, ge=2, strict=True)
    timed_requests: Count = 4
    require: list[str] = []
    settings: dict[str, dict[str, Any]] = {}
    max_accuracy_loss: float | None = Field(None, ge=0, le=1)
    max_fallback_share: float = Field(0.5, ge=0, le=1)
    max_seconds: float | None = Field(None, gt=0)
    max_cost_per_request: float | None = Field(None, ge=0)
    max_calls_per_request: float | None = Field(None, gt=0)


class BenchmarkConfig(Section):
    """`metrics` names the metric that a check is ranked by, if that is not its first."""

    targets: list[str] | None = Field(None, min_length=1)
    metrics: dict[str, str] = {}


class MeaningConfig(Section):
    """Each is a model's name or folder, true for the usual one, or false for none."""

    embeddings: bool | str = True
    entailment: bool | str = True


class ServeConfig(Section):
    """`deadline` is in seconds, `max_body` in bytes, and `max_text` in characters."""

    api_key_env: VariableName | None = None
    database: Annotated[FilePath, BeforeValidator(_no_url)] | None = None
    database_env: VariableName | None = None
    deadline: float = Field(10, gt=0)
    remember: bool = False
    memory_size: Count = 50
    state_days: float = Field(30, gt=0)
    log: Annotated[FilePath, BeforeValidator(_no_url)] | None = None
    log_days: float = Field(30, ge=0)
    log_words: bool = True
    raw: bool | None = None
    requests_per_minute: Count = 60_000
    max_body: Count = 2**20
    max_k: Count = 100
    max_history: Count = 2000
    max_candidates: Count = 1000
    max_messages: Count = 200
    max_text: Count = 50_000


class Config(Section):
    relative_to: Path | None = None
    domain: str = Field("items", min_length=1)
    language: str = "en"
    language_pack: FilePath | None = None
    k: Count = 10
    seed: int = Field(0, ge=0)
    data: DataConfig = DataConfig()
    datasets: dict[str, DatasetConfig] = {}
    target: AnyTarget | None = None
    targets: dict[str, AnyTarget] = {}
    guards: list[GuardConfig] = []
    fallback: dict[str, Any] | None = None
    candidates: CandidatesConfig | None = None
    audit: AuditConfig = AuditConfig()
    benchmark: BenchmarkConfig = BenchmarkConfig()
    harden: HardenConfig = HardenConfig()
    meaning: MeaningConfig = MeaningConfig()
    serve: ServeConfig = ServeConfig()
    experiment: dict[str, Any] | None = None
    monitor: dict[str, Any] | None = None
    study: dict[str, Any] | None = None
    train: dict[str, Any] | None = None
    checks: dict[str, dict[str, Any]] = {}
