"""Which databases a config means."""

from pathlib import Path

from recvet.config.loading import Setup
from recvet.core.errors import InputError, missing_extra
from recvet.data.memory.database import Database
from recvet.data.memory.layout import MEMORY, Layout
from recvet.data.memory.sqlite import SqliteDatabase
from recvet.recommenders.agent.agent import AgentSettings
from recvet.serve.traffic.log import LOG
from recvet.targets.base import Target
from recvet.targets.builtin import BuiltinTarget
from recvet.targets.secrets import from_environment

USUAL_FILE = "recvet-state.db"
USUAL_LOG = "recvet-log.db"


def open_database(setup: Setup, model: Target) -> Database:
    """The agent's own file is the service's too, so that there is one memory."""
    config, agent = setup.config.serve, _agent_settings(model)
    places = {
        "serve.database_env": config.database_env,
        "serve.database": config.database,
        "the agent's memory_file": agent and agent.memory_file,
    }
    named = {key: place for key, place in places.items() if place}
    if len(set(named.values())) > 1:
        raise InputError(f"{setup.origin} sets {' and '.join(named)}. Keep one of them.")
    if config.database_env:
        return _postgres(config.database_env, MEMORY)
    return SqliteDatabase(_file(setup, agent))


def require_protections(setup: Setup, model: Target) -> None:
    if (agent := _agent_settings(model)) and not agent.protections:
        raise InputError(f"{setup.origin}: protections = false mixes up users, and is not served.")


def open_log_database(setup: Setup) -> Database:
    """Apart from the memory, so that no request waits for the log."""
    config = setup.config.serve
    if config.database_env and not config.log:
        return _postgres(config.database_env, LOG)
    return SqliteDatabase(log_file(setup), LOG)


def log_file(setup: Setup) -> Path:
    config = setup.config.serve
    return config.log or (config.database.parent if config.database else setup.folder) / USUAL_LOG


def has_log(setup: Setup) -> bool:
    return bool(setup.config.serve.database_env) or log_file(setup).exists()


def has_database(setup: Setup, model: Target) -> bool:
    """Whether anything can have been stored."""
    return has_log(setup) or _file(setup, _agent_settings(model)).exists()


def _file(setup: Setup, agent: AgentSettings | None) -> Path:
    own = agent.memory_file if agent else None
    return setup.config.serve.database or own or setup.folder / USUAL_FILE


def _agent_settings(model: Target) -> AgentSettings | None:
    settings = model.settings if isinstance(model, BuiltinTarget) else None
    return settings if isinstance(settings, AgentSettings) else None


def _postgres(variable: str, layout: Layout) -> Database:
    try:
        from recvet.data.memory.postgres import PostgresDatabase
    except ModuleNotFoundError:
        raise missing_extra("PostgreSQL", "serve") from None
    return PostgresDatabase(from_environment(variable, "serve.database_env"), layout)
