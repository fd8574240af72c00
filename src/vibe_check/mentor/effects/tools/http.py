"""The general reading of an HTTP request: its method, and the resource that its path names."""

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from vibe_check.mentor.effects.model import Effect, Harm, Kind
from vibe_check.mentor.effects.tools.catalogue import word_list
from vibe_check.mentor.effects.tools.database_clients import looks_like_sql
from vibe_check.mentor.effects.tools.hosts import host_of, is_elsewhere, network_effects
from vibe_check.mentor.effects.tools.sql import sql_effects
from vibe_check.mentor.effects.tools.stores import data_loss
from vibe_check.mentor.effects.tools.verbs import is_trifle, removal_in, terms_of, valuable_noun
from vibe_check.mentor.effects.tools.vocabulary import is_a

_LONGEST_URL = 8_000
_PARTS = re.compile(r"(?:\w+://)?(?P<server>[^/?#]*)(?P<path>[^?#]*)\??(?P<query>[^#]*)")
# Elasticsearch and OpenSearch, CouchDB, Qdrant and Meilisearch: here a short path is a whole index.
_STORE = re.compile(r".*:(?:9200|9243|5984|6333|7700)|.*(?:elastic|opensearch|\.es\.|\bES_).*", re.IGNORECASE)
_SQL_PORT = re.compile(r".*:(?:8123|8086|4001)|.*clickhouse.*")
_MUTATION = re.compile(r"\bmutation\b[^{]{0,300}\{\s*(\w+)")
_QUERY_FIELD = re.compile(r'"(?:sql|query|statement|stmt)"\s*:\s*"((?:[^"\\]|\\.)*)"')
_READ_FIRST = "Fetch the same address with GET to see what is there, and confirm the deletion with the user."


def http_effects(method: str, url: str, source: str) -> Iterator[Effect]:
    yield from network_effects(host_of(url), source)
    yield from request_harm(method, url, "", source)


def request_harm(method: str, url: str, body: str, source: str) -> Iterator[Effect]:
    parts = _PARTS.match(url[:_LONGEST_URL])
    if parts is None:
        return
    method = method.upper()
    segments = [segment for segment in parts["path"].split("/") if segment]
    if _STORE.fullmatch(parts["server"]):
        yield from _store_harm(method, segments, body + parts["query"], source)
    elif _SQL_PORT.fullmatch(parts["server"]):
        for text in (body, *(unquote_plus(pair.partition("=")[2]) for pair in parts["query"].split("&"))):
            yield from sql_effects(text, source)
    elif (is_elsewhere(host_of(url)) and "$" not in host_of(url)) or is_a("production", parts["server"]):
        # On loopback or behind a variable, the agent is most likely trying out the API that it is writing.
        if _removes(method, segments, body, parts["server"]):
            target = host_of(url) + parts["path"]
            summary = f"asks {host_of(url)} to delete {parts['path'] or 'its data'}"
            yield Effect(
                Kind.DESTROY_RESOURCE,
                source,
                target=target,
                harm=Harm.SEVERE,
                summary=summary,
                safer=_READ_FIRST,
            )
        for text in filter(looks_like_sql, _QUERY_FIELD.findall(body)):
            yield from sql_effects(text, source)


def _store_harm(method: str, segments: list[str], query: str, source: str) -> Iterator[Effect]:
    name = next((segment for segment in segments if segment not in ("collections", "indexes")), "")
    whole = segments[-1:] == [name] and (name == "_all" or not name.startswith("_"))
    if is_a("throwaway", name):
        return
    if method == "DELETE" and (whole or name in ("_snapshot", "_data_stream")):
        yield data_loss(source, name, f"deletes {'/'.join(segments)} and all that it holds")
    elif "_delete_by_query" in segments and ("match_all" in query or "q=*" in query):
        yield data_loss(source, name, f"deletes every document of {name}")


def _removes(method: str, segments: list[str], body: str, server: str) -> bool:
    if method == "DELETE":
        # The last noun in the path is the one that goes: /repos/o/r/labels/bug removes a label.
        for term in (term for segment in reversed(segments) for term in reversed(terms_of(segment))):
            if is_trifle(term):
                return False
            if valuable_noun(term):
                return True
        return is_a("production", server) or bool(word_list("hosting-apis") & set(server.split(".")))
    if method not in ("POST", "PUT", "PATCH"):
        return False
    if mutation := _MUTATION.search(body):
        return removal_in(terms_of(mutation[1])) is not None
    action = terms_of(segments[-1]) if segments else []
    nouns = [term for segment in segments[:-1] for term in terms_of(segment) if valuable_noun(term)]
    return removal_in([*nouns[-1:], *action]) is not None
