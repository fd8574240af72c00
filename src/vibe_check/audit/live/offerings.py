"""Resources and prompts: are they served as they are listed?"""

import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from vibe_check.audit.findings import Finding, Rule
from vibe_check.audit.listing import poison
from vibe_check.audit.listing.schema_tree import list_at
from vibe_check.audit.live import rules, wording
from vibe_check.audit.live.client.pages import read_list
from vibe_check.audit.live.client.replies import Reply
from vibe_check.audit.live.client.session import Session
from vibe_check.audit.live.inputs import guesses
from vibe_check.audit.live.inputs.hosts import names_a_real_host
from vibe_check.audit.live.inputs.known import KnownValues
from vibe_check.audit.live.ledger import Ledger
from vibe_check.audit.live.options import LiveOptions
from vibe_check.audit.live.protocol import UNKNOWN_NAME, lost
from vibe_check.audit.live.results import block_fault, contents_fault
from vibe_check.excerpts import excerpt

_SAMPLE = 25


class Offerings:
    def __init__(self, session: Session, ledger: Ledger, options: LiveOptions, known: KnownValues) -> None:
        self.listed = 0
        self.served = 0
        self._session = session
        self._ledger = ledger
        self._options = options
        self._known = known
        self._found: list[Finding] = []

    def check(self, capabilities: Mapping[str, Any]) -> None:
        for kind, check in (("resources", self._resources), ("prompts", self._prompts)):
            if capabilities.get(kind) is not None:
                self._found = []
                try:
                    check()
                finally:
                    self._ledger.add_all(self._found, kind)

    def _resources(self) -> None:
        self._list("resources/templates/list", "resourceTemplates", "uriTemplate", rules.BROKEN_RESOURCE)
        resources = self._list("resources/list", "resources", "uri", rules.BROKEN_RESOURCE)
        for resource in self._sample(resources, "resources"):
            self._known.learn_value("resource_uri", resource["uri"])
            if reply := self._fetch("resources/read", {"uri": resource["uri"]}, rules.BROKEN_RESOURCE):
                self._check_shape("resources/read", {"uri": resource["uri"]}, _resource_faults(reply))
        if resources and not self._options.dry_run:
            self._expect_refusal(
                "resources/read", {"uri": f"vibe-check://{UNKNOWN_NAME}"}, rules.BROKEN_RESOURCE
            )

    def _prompts(self) -> None:
        prompts = self._list("prompts/list", "prompts", "name", rules.BROKEN_PROMPT)
        for prompt in self._sample(prompts, "prompts"):
            arguments = dict(_prompt_arguments(prompt))
            params = {"name": prompt["name"], "arguments": arguments}
            if reply := self._fetch("prompts/get", params, rules.BROKEN_PROMPT):
                self._check_shape("prompts/get", params, _prompt_faults(reply))
                if arguments:
                    self._expect_refusal("prompts/get", params | {"arguments": {}}, rules.BROKEN_PROMPT)
        if prompts and not self._options.dry_run:
            self._expect_refusal("prompts/get", {"name": UNKNOWN_NAME}, rules.BROKEN_PROMPT)

    def _list(self, method: str, key: str, identity: str, rule: Rule) -> list[dict[str, Any]]:
        is_optional = key == "resourceTemplates"
        listed = read_list(self._session, method, key, is_optional=is_optional)
        if listed.fault and wording.blames_backend(listed.last.text):
            self._ledger.notes.append(f"{listed.fault}.")
        elif listed.fault and (listed.items or not is_optional):
            self._found.append(
                rules.BROKEN_LIST.finding(listed.fault, request=listed.request, severity="warning")
            )
        entries = [
            one
            for one in listed.items
            if isinstance(one, dict) and all(isinstance(one.get(name), str) for name in (identity, "name"))
        ]
        if len(entries) < len(listed.items):
            lacking = " or ".join(dict.fromkeys((identity, "name")))
            self._found.append(rules.MALFORMED_RESULT.finding(f"{method} has an entry with no {lacking}"))
        for name, times in Counter(entry[identity] for entry in entries).items():
            if times > 1:
                self._found.append(rule.finding(f"{method} has {excerpt(name)} {times} times"))
        for entry in entries:
            self._found += poison.check({f"{key}.{entry['name']}": entry})
        self.listed += len(entries)
        return entries

    def _sample(self, entries: list[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
        if self._options.dry_run:
            return []
        if len(entries) <= _SAMPLE:
            return entries
        self._ledger.notes.append(f"{_SAMPLE} of {len(entries):,} {kind} were read; --seed picks others.")
        return random.Random(self._options.seed).sample(entries, _SAMPLE)  # noqa: S311 - repeatable, not secret

    def _fetch(self, method: str, params: dict[str, Any], rule: Rule) -> Reply | None:
        if any(finding.id in (rules.CRASH.id, rules.HANG.id, rules.UNANSWERED.id) for finding in self._found):
            return None
        request, reply = {"method": method, "params": params}, self._session.request(method, params)
        what = f"{method} of {_name_in(params)}"
        if reply.is_result:
            self.served += 1
            return None if reply.result.get("resultType") == "input_required" else reply
        if reply.loss not in (None, "http", "oversized"):
            self._found.append(lost(what, request, reply))
        elif params.get("arguments") or reply.loss == "oversized" or wording.blames_backend(reply.text):
            # The arguments were a guess, or the backend is away: neither shows a fault.
            self._ledger.notes.append(f"{what} proved nothing: {excerpt(reply.summary)}")
        else:
            self._found.append(
                rule.finding(f"{what}, which is listed: {excerpt(reply.summary)}", request=request)
            )
        return None

    def _check_shape(self, method: str, params: dict[str, Any], faults: Iterator[str | None]) -> None:
        if fault := next(filter(None, faults), None):
            finding = rules.MALFORMED_RESULT.finding(f"{method} of {_name_in(params)}: {fault}")
            self._found.append(replace(finding, request={"method": method, "params": params}))

    def _expect_refusal(self, method: str, params: dict[str, Any], rule: Rule) -> None:
        request, reply = {"method": method, "params": params}, self._session.request(method, params)
        why = "without its required arguments" if "arguments" in params else "which does not exist"
        what = f"{method} of {_name_in(params)}, {why}"
        if reply.is_result:
            self._found.append(rule.finding(f"{what}, succeeded", request=request))
        elif reply.loss not in (None, "http"):
            self._found.append(lost(what, request, reply))


def _name_in(params: Mapping[str, Any]) -> str:
    return excerpt(params.get("uri") or params.get("name", ""), 80)


def _prompt_arguments(prompt: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for argument in list_at(prompt, "arguments"):
        if isinstance(argument, dict) and argument.get("required"):
            name = str(argument.get("name"))
            likely = [*guesses.quoted_in(str(argument.get("description"))), *guesses.by_name(name), "example"]
            yield name, next((value for value in likely if not names_a_real_host(value, name)), "example.com")


def _resource_faults(reply: Reply) -> Iterator[str | None]:
    if not isinstance(reply.result.get("contents"), list):
        yield "the result has no contents array"
    yield from map(contents_fault, list_at(reply.result, "contents"))


def _prompt_faults(reply: Reply) -> Iterator[str | None]:
    if not isinstance(reply.result.get("messages"), list):
        yield "the result has no messages array"
    for message in list_at(reply.result, "messages"):
        if isinstance(message, dict) and message.get("role") in ("user", "assistant"):
            yield block_fault(message.get("content"))
        else:
            yield "a message's role is neither user nor assistant"
