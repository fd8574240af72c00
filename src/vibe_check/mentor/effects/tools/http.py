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
from vibe_check.mentor.effects.tools.verbs import is_trifle, noun_in, removal_in, terms_of, valuable_noun
from vibe_check.mentor.effects.tools.vocabulary import is_a

_LONGEST_URL = 8_000
_PARTS = re.compile(r"(?:\w+://)?(?P<server>[^/?#]*)(?P<path>[^?#]*)\??(?P<query>[^#]*)")
# Elasticsearch and OpenSearch, CouchDB, Qdrant and Meilisearch: here a short path is a whole index.
_STORE = re.compile(
    r".*:(?:9200|9243|5984|6333|7700|8108|8983)|.*(?:elastic|opensearch|\.es\.|\bES_|meili|qdrant|solr).*",
    re.IGNORECASE,
)
# RabbitMQ, Consul, Vault, etcd, Nomad, Docker, Kubernetes, Kafka Connect, ArangoDB, Neo4j and Milvus.
_SERVICE_PORT = re.compile(r".*:(?:15672|8500|8200|2379|4646|2375|6443|8083|8529|7474|19530)")
_SERVICE_PATH = re.compile(r"/api/v1/admin/tsdb/|/admin/realms/|/_cluster/|/subjects/.*permanent=true")
_DEVELOPMENT_HOST = re.compile(r"[^.]+|.*\.(?:test|local|localhost)|host\.docker\.internal|httpbin\.org")
_STORE_PREFIXES = ("collections", "indexes", "solr")
_ALL_RECORDS = ("documents", "points")
_MATCHES_ALL = re.compile(r"match_all|q=\*|\*:\*|\"(?:filter|must)\"\s*:\s*(?:\{\s*\}|\[\s*\])")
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
    elif _is_a_service(url, parts["server"]):
        if _removes(method, segments, parts["query"], body):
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


def _is_a_service(url: str, server: str) -> bool:
    """On loopback, or behind a plain variable, the agent is most likely trying out its own API."""
    if is_a("production", server) or _SERVICE_PORT.fullmatch(server) or _SERVICE_PATH.search(url):
        return True
    host = host_of(url)
    if "$" in host:
        return (
            "$(" not in host
            and not word_list("own-api").issuperset(terms_of(host))
            and len(terms_of(host)) > 1
        )
    return is_elsewhere(host) and not _DEVELOPMENT_HOST.fullmatch(host)


def _store_harm(method: str, segments: list[str], query: str, source: str) -> Iterator[Effect]:
    name, *rest = [segment for segment in segments if segment not in _STORE_PREFIXES] or [""]
    if is_a("throwaway", name):
        return
    takes_every_record = method == "DELETE" and "".join(rest[-1:]) in _ALL_RECORDS and not query
    is_passing = name in ("_search", "_pit", "_async_search", "_sql", "tasks")
    if method == "DELETE" and name and not is_passing and (not rest or name.startswith("_")):
        yield data_loss(source, name, f"deletes {'/'.join(segments)} and all that it holds")
    elif takes_every_record or ("delete" in f"{rest} {query}" and _MATCHES_ALL.search(query)):
        yield data_loss(source, name, f"deletes every document of {name}")
    elif name == "admin" and re.search(r"action=(?:DELETE|UNLOAD)\b", query):
        yield data_loss(source, "", "deletes a whole collection")


def _removes(method: str, segments: list[str], query: str, body: str) -> bool:
    if method == "DELETE":
        # The last noun in the path is the one that goes: /repos/o/r/labels/bug removes a label.
        terms = [term for segment in reversed(segments) for term in reversed(terms_of(segment))]
        noun = next((term for term in terms if is_trifle(term) or valuable_noun(term)), "")
        is_sweeping = word_list("sweeping").intersection([*terms, *terms_of(query)])
        return (
            not noun
            or bool(valuable_noun(noun))
            or (bool(is_sweeping) and not noun_in("hosted-trifles", noun))
        )
    if method not in ("POST", "PUT", "PATCH"):
        return False
    if mutation := _MUTATION.search(body):
        return removal_in(terms_of(mutation[1])) is not None
    action = terms_of(segments[-1]) if segments else []
    path = [term for segment in segments[:-1] for term in terms_of(segment)]
    nouns = [term for term in path if valuable_noun(term)]
    is_sweeping = word_list("sweeping").intersection([*path, *action])
    return removal_in([*nouns[-1:], *action], hosted=bool(is_sweeping)) is not None
