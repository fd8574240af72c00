"""The packages in a tree. Each is judged against its own README and manifest."""

import json
import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from vibe_check.audit.source.files import MANIFEST, Tree

# deno.json is left out, since Deno allows comments in it.
_STRICT_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml")


@dataclass(eq=False, slots=True)
class Project:
    folder: str
    manifests: dict[str, str] = field(default_factory=dict)
    """Their text, by path."""

    def holds(self, path: str) -> bool:
        return not self.folder or path.startswith(f"{self.folder}/")

    def parsed(self, name: str) -> dict[str, Any]:
        return _parse(name, self.manifests.get(posixpath.join(self.folder, name), "")) or {}


class Projects:
    def __init__(self, tree: Tree) -> None:
        self._by_folder = {"": Project("")}
        self.files_in: dict[str, list[str]] = defaultdict(list)
        """The paths directly in each folder."""
        for path in (*tree.files, *tree.others):
            self.files_in[posixpath.dirname(path)].append(path)
        for path in tree.files:
            folder, name = posixpath.split(path)
            if MANIFEST.fullmatch(name) or (name == "requirements.txt" and not tree.is_one_file):
                text = tree.text(path)
                self._by_folder.setdefault(folder, Project(folder)).manifests[path] = text
                if text and name in _STRICT_MANIFESTS and _parse(name, text) is None:
                    tree.skip(path, "it is not a valid manifest")

    def around(self, path: str) -> Iterator[Project]:
        """The projects that hold a path, innermost first."""
        while path:
            path = posixpath.dirname(path)
            if path in self._by_folder:
                yield self._by_folder[path]

    def related(self, project: Project) -> Iterator[Project]:
        """Itself, those around it, and those whose manifests name its folder."""
        name = posixpath.basename(project.folder)
        for other in self._by_folder.values():
            if other.holds(f"{project.folder}/") or any(name in text for text in other.manifests.values()):
                yield other

    def of(self, path: str) -> Project:
        return next(self.around(path))

    def packages(self) -> dict[str, str]:
        """The folder of each name by which other code in the tree may import a project."""
        found: dict[str, str] = {}
        for folder, project in self._by_folder.items():
            crate = project.parsed("Cargo.toml").get("package")
            module = re.search(
                r"^module\s+(\S+)", project.manifests.get(posixpath.join(folder, "go.mod"), ""), re.M
            )
            names = (
                project.parsed("package.json").get("name"),
                str(crate.get("name")).replace("-", "_") if isinstance(crate, dict) else None,
                module and module[1],
            )
            found |= {name: folder for name in names if isinstance(name, str)}
        return found


def _parse(name: str, text: str) -> dict[str, Any] | None:
    try:
        found = json.loads(text) if name.endswith(".json") else tomllib.loads(text)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None
