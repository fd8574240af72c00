"""A project's rows, with those that are stored under the path of one of its worktrees."""

import json

from vibe_check.scope import keys_of

IN_PROJECT = "project IN (SELECT value FROM json_each(:keys))"


def project_keys(project: str) -> str:
    """The value of `:keys`."""
    return json.dumps(keys_of(project))
