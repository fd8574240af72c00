"""Read an earlier JSON report, as a baseline or to compare tools against."""

from pathlib import Path
from typing import Any, TypeVar

from vibe_check.audit.changes import Earlier
from vibe_check.audit.ignoring import Known
from vibe_check.audit.json_files import read_json
from vibe_check.audit.reports.document import SCHEMA_VERSION
from vibe_check.audit.signatures import Signature
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt

Item = TypeVar("Item")
_EXPECTED = "a report of one server from `vibe-check audit --json`"


def read_document(path: Path) -> dict[str, Any]:
    document = read_json(path, _EXPECTED)
    if not isinstance(document, dict) or "schemaVersion" not in document or "servers" in document:
        raise InputError(f"{path} is not {_EXPECTED}")
    if document["schemaVersion"] != SCHEMA_VERSION:
        version = excerpt(repr(document["schemaVersion"]), 20)
        raise InputError(f"{path} has schemaVersion {version}; this version reads {SCHEMA_VERSION}")
    return document


def read_baseline(path: Path) -> list[Known]:
    return _validated(path, "findings", read_document(path), list[Known])


def read_earlier(path: Path) -> Earlier:
    document = read_document(path)
    tools = zip(_validated(path, "tools", document, list[Signature]), document["tools"], strict=True)
    offered = [tool for tool, written in tools if written.get("listed") is not False]
    return Earlier(offered, _validated(path, "notes", {"notes": [], **document}, list[str]))


def _validated(path: Path, key: str, document: dict[str, Any], shape: type[list[Item]]) -> list[Item]:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(shape).validate_python(document.get(key))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, (key, *first["loc"])))
        raise InputError(f"{path} is not {_EXPECTED}: `{place}`: {first['msg']}") from error
