"""Commands whose job is to edit a project's manifest."""

from collections.abc import Iterator

from vibe_check.mentor.effects.model import Command, Effect, Kind
from vibe_check.mentor.paths import resolve

# Each needs one more operand: alone, `npm version` only prints.
_EDITORS = {
    "package.json": (
        "npm pkg set",
        "npm pkg delete",
        "pnpm pkg set",
        "pnpm pkg delete",
        "npm version",
        "pnpm version",
    ),
    "pyproject.toml": ("poetry version", "uv version"),
    "Cargo.toml": ("cargo set-version",),
}


def manifest_effects(command: Command) -> Iterator[Effect]:
    words = " ".join([command.program, *(word for word in command.args if not word.startswith("-")), ""])
    for manifest, editors in _EDITORS.items():
        if command.cwd and any(
            words.startswith(f"{editor} ") and words != f"{editor} " for editor in editors
        ):
            yield Effect(Kind.EDIT, command.text, (resolve(manifest, command.cwd),))
