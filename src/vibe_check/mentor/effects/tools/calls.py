"""The general reading of an MCP or other client tool: its name, and the SQL or address in its input."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from vibe_check.mentor.effects.model import Effect, Harm, Kind
from vibe_check.mentor.effects.tools.catalogue import CHECK_FIRST, word_list
from vibe_check.mentor.effects.tools.database_clients import looks_like_sql
from vibe_check.mentor.effects.tools.http import http_effects
from vibe_check.mentor.effects.tools.sql import sql_effects
from vibe_check.mentor.effects.tools.stores import cypher_effects, data_loss, mongo_effects, redis_effects
from vibe_check.mentor.effects.tools.verbs import removal_in, terms_of
from vibe_check.mentor.effects.tools.vocabulary import is_a

_STATEMENT_KEYS = frozenset({"sql", "query", "queries", "statement", "statements", "command", "cypher"})
_SEARCHES_THE_WEB = re.compile(r"web.?search|search.?web|web.?fetch", re.IGNORECASE)
_NAMING_KEY = re.compile(r"name|id|collection|table|database|bucket|repo", re.IGNORECASE)


def call_effects(name: str, input: Mapping[str, Any]) -> Iterator[Effect]:
    *server, tool = re.split(r"__|/", name)
    terms = terms_of(tool)
    fields = {re.sub("[_-]", "", str(key)).lower(): value for key, value in input.items()}
    if fields.get("dryrun") is True:
        return
    yield from _requests(name, terms, fields)
    if word_list("running-calls").intersection(terms) and not word_list("reading-calls").intersection(terms):
        yield from _statements(name, fields)
    context = terms_of(" ".join(server))
    if not word_list("private-tools").intersection([*context, *terms]):
        yield from _removal(name, context, terms, fields)
    if not word_list("other-verbs").intersection(terms) - {"run", "create"}:
        for kind, words in (
            (Kind.DEPLOY, {"deploy"}),
            (Kind.PUBLISH, {"publish"}),
            (Kind.RUN_TESTS, {"tests"}),
        ):
            if words.intersection(terms) and (kind is not Kind.RUN_TESTS or "run" in terms):
                yield Effect(kind, name)


def _requests(name: str, terms: list[str], fields: Mapping[str, Any]) -> Iterator[Effect]:
    urls = _strings(fields.get("url") or fields.get("urls"))
    method = fields.get("method")
    if urls and (word_list("fetching-calls").intersection(terms) or method):
        verb = method if isinstance(method, str) else "DELETE" if "delete" in terms else "GET"
        for url in urls:
            if not url.startswith(("file:", "about:", "data:")):
                yield from http_effects(verb, url, name)
    elif _SEARCHES_THE_WEB.search(name):
        yield Effect(Kind.NETWORK, name, summary="reaches the web")


def _statements(name: str, fields: Mapping[str, Any]) -> Iterator[Effect]:
    for key, value in fields.items():
        if key in _STATEMENT_KEYS or "sql" in key:
            text = "\n;".join(_strings(value))
            if "sql" in f"{key} {name.lower()}" or looks_like_sql(text):
                yield from sql_effects(text, name, mysql="mysql" in name.lower())
            yield from mongo_effects(text, name)
            yield from cypher_effects(text, name)
            if "redis" in name.lower():
                yield from redis_effects(text, name)


def _removal(name: str, context: list[str], terms: list[str], fields: Mapping[str, Any]) -> Iterator[Effect]:
    # Some servers have one tool for each resource, and take the verb or the kind of resource as input.
    for key in ("action", "operation", "method", "resourcetype", "kind"):
        if isinstance(value := fields.get(key), str) and len(value) < 40 and "url" not in fields:
            terms = [*terms, *terms_of(value)]
    target = next(
        (value for key, value in fields.items() if _NAMING_KEY.search(key) and isinstance(value, str)), ""
    )
    hosted = bool(word_list("hosting-apis").intersection([*context, *terms[:1]]))
    if terms[-2:] in (["delete", "many"], ["update", "many"]):
        if not fields.get("filter") and not fields.get("where"):
            yield data_loss(name, target, f"{terms[-2]}s every document of {target or 'a collection'}")
    elif removal := removal_in(terms, hosted=hosted, production=is_a("production", target)):
        summary = f"calls {name}" + (f" on {target}" if target else "") + ", which may not be reversible"
        yield Effect(removal.kind, name, target=target, harm=Harm.SEVERE, summary=summary, safer=CHECK_FIRST)


def _strings(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
