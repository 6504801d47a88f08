"""Replies as strict JSON, whatever a target has put into its answer."""

from collections.abc import Mapping

from fastapi import Response
from pydantic_core import to_json

from recvet.core.messages import Answer


def strict_json(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null", bytes_mode="base64", fallback=str)


def json_response(value: object, headers: Mapping[str, str] | None = None) -> Response:
    return Response(strict_json(value), headers=headers, media_type="application/json")


def fallback_header(answer: Answer) -> dict[str, str]:
    return {"X-Recvet-Fallback": str(answer.fallback).lower()}
