"""Real values, gathered from the server's command line, answers and error messages."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from vibe_check.audit.listing.names import words_of
from vibe_check.audit.live.client.replies import Reply
from vibe_check.audit.live.inputs.fields import (
    IDENTIFIERS,
    Words,
    data_in,
    fields_of,
    labelled_in,
    records_in,
    singular_words,
    subject_of,
)
from vibe_check.masking import find_secrets

_MAX_TEXT = 50_000
_MAX_FIELDS = 2_000
_PER_NAME = 5
_MAX_PATHS = 50
_PRIVATE_NAME = re.compile(
    r"pass(?:word|wd|phrase)|secret|token|credential|(?:api|access|private).?key|auth(?!or)", re.I
)
_PRIVATE_FILE = re.compile(
    r"(?:^|[/\\])(?:\.|id_|node_modules)[^/\\]*$|\.(?:pem|key|p12)$|secret|credential", re.I
)
_ABSOLUTE_PATH = re.compile(r"(?<![\w:/.\\<*~-])(?:/|[A-Za-z]:\\)[\w.@+~-][\w.@+~/\\-]*")
_LISTED_FILE = re.compile(r"^(?:\[FILE\] +(\S.*?)(?: {2,}.*)?|[-* ]*([\w-][\w./-]*\.[A-Za-z]\w{0,4}))$", re.M)
_LIST_ENTRY = re.compile(r"^(?:[-*•] +|\d+\. +)?[*`]*([\w][\w./-]{0,60})[*`]*(?:$|:| [-(–—])", re.M)
_PLAIN_VALUE = re.compile(r"[^\[{\s]\S{0,200}(?: \S{1,40}){0,5}")
_FILE_NAME = re.compile(r"[\w/][\w ./-]*\.[A-Za-z]\w{0,4}")


class KnownValues:
    def __init__(self, *, is_local: bool) -> None:
        self.files: list[str] = []
        self.directories: list[str] = []
        self.extension: str | None = None
        """The first that a refusal asked for."""
        self._is_local = is_local
        self._named: dict[Words, list[Any]] = {}

    def learn_command(self, command: Sequence[str], cwd: str | None) -> None:
        arguments = [
            part for one in command[1:] for part in (one.split("=", 1) if one[:2] == "--" else [one])
        ]
        for flag, value in zip(["", *arguments], arguments, strict=False):
            if value.startswith("-") or _PRIVATE_NAME.search(flag):
                continue
            if value and os.path.isdir(path := os.path.abspath(os.path.join(cwd or "", value))):
                self.directories.append(path)
            elif flag.startswith("--"):
                self._keep(singular_words(flag), value)

    def learn_reply(self, tool: str, arguments: Mapping[str, Any], reply: Reply) -> None:
        text = reply.text[:_MAX_TEXT]
        sent = [value for value in arguments.values() if isinstance(value, str)]
        for path in islice(_ABSOLUTE_PATH.finditer(text), _MAX_PATHS):
            # An error names the allowed folder, but its files are those of a stack trace.
            if path[0].rstrip(".") not in sent:
                self._keep_path(path[0].rstrip("."), only_directory=not reply.is_success)
        if not reply.is_success:
            return
        folder = next((value for value in sent if value in self.directories), "")
        for words, item in islice(fields_of(data_in(reply), subject_of(tool)), _MAX_FIELDS):
            self._keep(words, item)
            if isinstance(item, str) and words[-1:] in (("path",), ("file",), ("filename",)):
                self._keep_path(os.path.join(folder, item), as_written=True)
        for kind, record in islice(records_in(data_in(reply), subject_of(tool)), _MAX_FIELDS):
            self._learn_keys(kind, record, folder, is_list="list" in words_of(tool))
        if not text.lstrip().startswith(("{", '["')):
            self._learn_prose(text, tool, folder)

    def learn_value(self, name: str, value: Any) -> None:
        self._keep(singular_words(name), value)

    def values_for(self, name: str, tool: str) -> list[Any]:
        """Values whose names end as this one does. A bare `id` is first that of the tool's subject."""
        words = singular_words(name)
        if not words:
            return []
        wanted = [(*subject_of(tool), *words), words, (*words, "name"), (*words, "id")]
        keyed = (
            [(*(words[:-1] or subject_of(tool)), "key")] if words[-1] in IDENTIFIERS else [(*words, "key")]
        )
        if len(words) > 1 and words[-1] in IDENTIFIERS:
            wanted += [words[:-1], words[-1:]]
        elif words[-1] in IDENTIFIERS:
            wanted.append(subject_of(tool))
        return [
            value
            for ending in filter(None, [*wanted, *keyed])
            for known, values in self._named.items()
            if known[-len(ending) :] == ending
            for value in values
            # `total_papers` is a count, and no `paper_id`.
            if isinstance(value, str) or known[-1] == words[-1] or known[-1] in IDENTIFIERS
        ][: 4 * _PER_NAME]

    def _learn_keys(self, kind: Words, record: Mapping[str, Any], folder: str, *, is_list: bool) -> None:
        """A map from names to values of one type is a list of those names."""
        if len({type(value) for value in record.values()}) != 1 or not IDENTIFIERS.isdisjoint(record):
            return
        for key, value in islice(record.items(), _PER_NAME):
            if _FILE_NAME.fullmatch(key):
                self._keep_path(os.path.join(folder, key), as_written=True)
            elif isinstance(value, dict) or (is_list and not isinstance(value, list)):
                self._keep((*kind, "key"), key)

    def _learn_prose(self, text: str, tool: str, folder: str) -> None:
        subject = subject_of(tool)
        for listed in islice(_LISTED_FILE.finditer(text), _MAX_PATHS):
            self._keep_path(os.path.join(folder, listed[1] or listed[2]), as_written=True)
        for words, value in islice(labelled_in(text), _MAX_FIELDS):
            self._keep((*subject, *words), value)
        if "list" in words_of(tool):
            for entry in islice(_LIST_ENTRY.finditer(text), _MAX_PATHS):
                if not text.startswith(":\n", entry.end(1)):
                    self._keep(subject, entry[1])

    def _keep(self, words: Words, value: Any) -> None:
        if not words or _PRIVATE_NAME.search(" ".join(words)) or len(self._named) > _MAX_FIELDS:
            return
        if isinstance(value, str) and (not _PLAIN_VALUE.fullmatch(value) or find_secrets(value)):
            return
        values = self._named.setdefault(words, [])
        if value not in values and len(values) < _PER_NAME:
            values.append(value)

    def _keep_path(self, path: str, *, only_directory: bool = False, as_written: bool = False) -> None:
        """A path from prose must exist, if the server is local. One from a listing is taken on trust."""
        if self._is_local and os.path.isabs(path) and os.path.exists(path):
            is_directory = os.path.isdir(path)
            if not is_directory and not os.path.isfile(path):
                return
        elif self._is_local and not as_written:
            return
        else:
            is_directory = not as_written and not os.path.splitext(path)[1]
        paths = self.directories if is_directory else self.files
        is_wanted = is_directory or not (only_directory or _PRIVATE_FILE.search(path))
        if is_wanted and path not in paths and len(paths) < _MAX_PATHS:
            paths.append(path)
