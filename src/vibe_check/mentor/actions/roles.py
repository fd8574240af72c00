"""What a file is to its project, going by its path."""

import re
from typing import Literal

from vibe_check.mentor.effects.paths import is_within
from vibe_check.mentor.workspace.disposable import is_cache

Role = Literal["source", "test", "config", "doc", "scratch"]

_TEST = re.compile(
    r"(?:^|/)(?:tests?|testing|__tests__|specs?|e2e)(?:/|$)|(?:^|/)(?:test_[^/]*|tests?|conftest)\.\w+$"
    r"|[._-](?:test|spec)\.\w+$|[a-z](?:Tests?|IT|Spec)\.\w+$"
)
_DOC = re.compile(
    r"\.(?:md|mdx|markdown|rst|txt|adoc|png|jpe?g|gif|svg|pdf)$|(?:^|/)docs?/"
    r"|(?:^|/)(?:README|LICEN[CS]E|CHANGE(?:LOG|S)|NOTICE|AUTHORS|CODEOWNERS|\.git\w+|\.editorconfig)$"
)
_CONFIG = re.compile(
    r"\.(?:json|ya?ml|toml|ini|cfg|conf|lock|xml|csv|properties|mod|sum)$|(?:^|/)\.[^/]+$"
    r"|(?:^|/)(?:requirements[^/]*|CMakeLists)\.txt$|\.config\.[cm]?[jt]s$|(?:^|/)(?:Makefile|Dockerfile)$"
)
_BY_PRODUCT = re.compile(
    r"\.(?:log|out|bak|orig|rej|tmp|patch|diff|sqlite3?|db)$|^(?:\.git|_?build|dist|target|coverage)(?:/|$)"
)
_THROWAWAY_NAME = re.compile(
    r"(?:^|[_.-])(?:repro(?:duce|duction)?|debug|scratch|te?mp|test|verify|check|inspect|apply|patch|fix|try"
    r"|experiment|demo|issue|bug)(?:[_.\d-]|$)"
)


def role_of(path: str, root: str, *, is_own: bool) -> Role:
    """`is_own` says that the agent made the file in this session."""
    inside = relative(path, root)
    top = inside.partition("/")[0]
    if _BY_PRODUCT.search(inside) or is_cache(path, root) or (is_own and not is_within(path, root)):
        return "scratch"
    if top.startswith(("repro_", "reproduc", "scratch")):
        return "scratch"
    if is_own and not inside.startswith("test/") and _THROWAWAY_NAME.search(top):
        return "scratch"
    if _CONFIG.search(inside) and not _TEST.search(inside):
        return "doc" if _DOC.search(inside) and not inside.endswith(".txt") else "config"
    if _DOC.search(inside):
        return "doc"
    return "test" if _TEST.search(inside) else "source"


def relative(path: str, root: str) -> str:
    return path.removeprefix(root.rstrip("/") + "/")
