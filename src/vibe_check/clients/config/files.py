"""A client's config file: read, changed in memory, and written back with a backup."""

import codecs
import difflib
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from vibe_check.atomic_files import PRIVATE_FILE, write_atomically
from vibe_check.clients.config.json_document import JsonDocument, KeyPath
from vibe_check.errors import InputError, VibeCheckError
from vibe_check.masking import mask

Syntax = Literal["JSON", "TOML", "text"]
Container = TypeVar("Container", dict[str, Any], list[Any])


class ConfigFile:
    def __init__(self, path: Path, syntax: Syntax = "JSON") -> None:
        # Slow to import, and a hook with no resident loads this module.
        from vibe_check.clients.config.toml_document import TomlDocument

        self.path = path
        self._syntax = syntax
        self._original = self._read()
        self._bom = codecs.BOM_UTF8 if (self._original or b"").startswith(codecs.BOM_UTF8) else b""
        with self._explained(f"is not valid {syntax}"):
            self._original_text = (self._original or b"").decode("utf-8-sig")
            parsed = "" if syntax == "text" else self._original_text
            self._document = (TomlDocument if syntax == "TOML" else JsonDocument)(parsed)
        self._whole_text = self._original_text if syntax == "text" else None
        self.get((), dict)

    @property
    def exists(self) -> bool:
        return self._original is not None

    @property
    def text(self) -> str:
        return self._document.text if self._whole_text is None else self._whole_text

    @property
    def changed(self) -> bool:
        return self.text != self._original_text

    @property
    def is_strict(self) -> bool:
        """False if it has comments or trailing commas, and is JSON."""
        return self._document.is_strict

    def get(self, path: KeyPath, kind: type[Container]) -> Container:
        """The object or list at `path`; an empty one if there is none."""
        value = self._lookup(path)
        if value is None and path:
            return kind()
        if not isinstance(value, kind):
            where = f"`{'.'.join(map(str, path))}`" if path else "its content"
            wanted = "a list" if kind is list else "a table" if self._syntax == "TOML" else "an object"
            raise InputError(f"{self.path}: {where} must be {wanted}. Nothing was changed.")
        return value

    def set(self, path: KeyPath, value: Any) -> None:
        """Creates missing parents. An index past the end of a list appends."""
        if self._lookup(path) == value:
            return
        if self._lookup(path[:-1]) is None:
            self.set(path[:-1], [value] if isinstance(path[-1], int) else {path[-1]: value})
            return
        with self._explained("cannot be edited"):
            self._document.set(path, value)

    def replace_text(self, text: str) -> None:
        """For a file that is ours alone. With no text, it is deleted."""
        self._whole_text = text

    def remove(self, path: KeyPath) -> None:
        with self._explained("cannot be edited"):
            self._document.remove(path)

    def remove_if_empty(self, path: KeyPath) -> None:
        if self._lookup(path) in ({}, []) and self._document.is_empty(path):
            self.remove(path)

    def diff(self) -> list[str]:
        """Masked, since neighbouring entries often hold keys."""
        before, after = self._original_text.splitlines(), self.text.splitlines()
        labels = f"{self.path} (current)", f"{self.path} (proposed)"
        return [mask(line) for line in difflib.unified_diff(before, after, *labels, lineterm="")]

    def require_writable(self) -> None:
        target = Path(os.path.realpath(self.path))
        folder = next(parent for parent in target.parents if parent.exists())
        if not os.access(folder, os.W_OK) or (self.exists and not os.access(target, os.W_OK)):
            raise VibeCheckError(f"{self.path} is read-only. Nothing was changed.")
        if self._read() != self._original:
            raise VibeCheckError(f"{self.path} was just changed by another program. Try again.")

    def back_up(self) -> Path | None:
        if not self._original:
            return None
        stamp = datetime.now(UTC).strftime("%Y-%m-%dT%H-%M-%S-%f")[:-3]
        backup = self.path.with_name(f"{self.path.name}.{stamp}Z.bak")
        write_atomically(backup, self._original)
        return backup

    def save(self) -> None:
        if self._whole_text == "":
            self.path.unlink()
        else:
            self._write(self._bom + self.text.encode())

    def revert(self) -> None:
        if self._original is None:
            os.unlink(os.path.realpath(self.path))
        else:
            self._write(self._original)

    def _lookup(self, path: KeyPath) -> Any:
        value = self._document.data
        try:
            for key in path:
                value = value[key]
        except (LookupError, TypeError):
            return None
        return value

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}. Nothing was changed.") from error

    def _write(self, content: bytes) -> None:
        # Through a symlink, which is how a config is kept among dotfiles.
        target = Path(os.path.realpath(self.path))
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(
            target, content, stat.S_IMODE(target.stat().st_mode) if self.exists else PRIVATE_FILE
        )

    @contextmanager
    def _explained(self, problem: str) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:
            raise InputError(f"{self.path} is not UTF-8 text. Nothing was changed.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.path} {problem}: {error}. Nothing was changed.") from error


def save_all(files: Sequence[ConfigFile]) -> dict[Path, Path | None]:
    """Write every changed file or none of them. Returns the backup of each."""
    changed = [file for file in files if file.changed]
    for file in changed:
        file.require_writable()
    backups: dict[Path, Path | None] = {}
    for file in changed:
        try:
            backup = file.back_up()
            file.save()
        except OSError as error:
            for saved in changed[: len(backups)]:
                with suppress(OSError):
                    saved.revert()
            raise VibeCheckError(
                f"cannot write {file.path}: {error.strerror}. Nothing was changed."
            ) from error
        backups[file.path] = backup
    return backups
