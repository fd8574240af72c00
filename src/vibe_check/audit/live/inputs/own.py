"""What the audit itself created. Write tools are aimed at these things, and at no others."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from vibe_check.audit.live.client.replies import Reply
from vibe_check.audit.live.inputs.fields import (
    Words,
    data_in,
    fields_of,
    labelled_in,
    records_in,
    singular_words,
    subject_of,
)
from vibe_check.audit.live.inputs.guesses import FRESH_NAME
from vibe_check.audit.live.inputs.known import KnownValues
from vibe_check.audit.live.inputs.scratch import Scratch
from vibe_check.audit.live.roles import Role

_IDS = frozenset({"id", "uuid"})
_MAX_FIELDS = 2_000


@dataclass(frozen=True, slots=True)
class Handle:
    """The id or the name by which a thing is asked for."""

    kind: Words
    key: str
    value: str | int


class OwnThings:
    def __init__(self, scratch: Scratch | None = None) -> None:
        self.scratch = scratch
        self.in_files = KnownValues(is_local=False)
        """What tools read out of the audit's own files, such as the names of a workbook's sheets."""
        self._handles: list[Handle] = []
        self._foreign: set[tuple[Words, str]] = set()
        self._given: set[str] = set()
        self._labels: set[tuple[str, str]] = set()

    def disown(self, given: Mapping[str, Any]) -> None:
        """What the user names in their arguments is theirs, whatever a tool then writes into it."""
        self._given.update(str(value) for _, value in fields_of(given, ()))

    def learn(self, tool: str, arguments: Mapping[str, Any], reply: Reply, role: Role) -> None:
        if role == Role.CREATES:
            for words, value in fields_of(arguments, subject_of(tool)):
                if is_fresh(value) and words and not os.path.isabs(value):
                    self._labels.add((words[-1], value))
                    kind = tuple(word for word in words[:-1] if word != "new")[-1:]
                    self._keep(Handle(kind, words[-1], value))
            if handle := new_id(tool, reply):
                self._keep(handle)
        for kind, record in islice(records_in(data_in(reply), subject_of(tool)), _MAX_FIELDS):
            self._learn_record(kind, record)
        if role == Role.READS and self.names_own_file(arguments):
            self.in_files.learn_reply(tool, arguments, reply)

    def handles_for(self, name: str, tool: str) -> list[Handle]:
        """Only of the kind that is asked for: the number of our note is also that of someone's account."""
        words = singular_words(name)
        wanted = (words, (*subject_of(tool), *words), (*words, "id"), (*words, "name"))
        return [
            handle
            for ending in wanted
            for handle in self._handles
            if handle.kind and ending[-2:] == (*handle.kind, handle.key)
        ]

    def values_for(self, name: str, tool: str) -> list[Any]:
        return [handle.value for handle in self.handles_for(name, tool)]

    def ids_for(self, name: str, tool: str) -> list[Any]:
        return [handle.value for handle in self.handles_for(name, tool) if handle.key == "id"]

    def is_own_file(self, value: Any) -> bool:
        return bool(
            self.scratch and isinstance(value, str) and self.scratch.holds(value) and os.path.isfile(value)
        )

    def names_own_file(self, arguments: Mapping[str, Any]) -> bool:
        return any(self.is_own_file(value) for _, value in fields_of(arguments, ()))

    def is_a_sample(self, value: Any) -> bool:
        return bool(self.scratch and self.is_own_file(value) and value not in self.scratch.made_files())

    def _learn_record(self, kind: Words, record: Mapping[str, Any]) -> None:
        """A record is ours if it bears a name that we gave, and was not there before."""
        keyed = [(singular_words(key), value) for key, value in record.items() if type(value) in (str, int)]
        is_labelled = any((words[-1], value) in self._labels for words, value in keyed if words)
        for words, value in keyed:
            if words in (("id",), (*kind, "id")):
                if is_labelled:
                    self._keep(Handle(kind, "id", value))
                elif not self._handles:
                    self._foreign.add((kind, str(value)))

    def _keep(self, handle: Handle) -> None:
        is_foreign = (handle.kind, str(handle.value)) in self._foreign or str(handle.value) in self._given
        if not is_foreign and handle not in self._handles:
            self._handles.append(handle)


def is_fresh(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(FRESH_NAME)


def new_id(tool: str, reply: Reply) -> Handle | None:
    """The id of what `tool` made. Others in the reply name its parent, its owner and so on."""
    kind = subject_of(tool)
    return next((Handle(kind, "id", value) for value in _ids_of(kind, reply)), None)


def _ids_of(kind: Words, reply: Reply) -> Iterator[str | int]:
    for words, value in islice(fields_of(data_in(reply), kind), _MAX_FIELDS):
        if words[-2:-1] == kind and words[-1] in _IDS:
            yield value
    if not reply.text.lstrip().startswith(("{", "[")):
        labelled = [
            (words, value.rstrip(".")) for words, value in labelled_in(reply.text) if words[-1:] == ("id",)
        ]
        yield from (value for words, value in labelled if words[-2:-1] == kind)
        if [words for words, _ in labelled] == [("id",)]:
            yield labelled[0][1]
