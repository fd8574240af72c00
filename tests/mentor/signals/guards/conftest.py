import pytest

from tests.support.guards import GuardTrial, put
from vibe_check.mentor.workspace import DiskWorkspace


@pytest.fixture
def session(project, home):
    return GuardTrial(DiskWorkspace(project, home))


@pytest.fixture
def clean(project, git, session):
    """A repository with everything committed, and the usual ignored clutter."""
    put(
        project,
        {
            ".gitignore": "node_modules/\ndist/\n.env\n*.log\ndata/\n",
            "src/app.py": "one\ntwo\n",
            "src/lib.py": "lib\n",
            "docs/guide.md": "guide\n",
            "node_modules/left/index.js": "x\n",
            "dist/bundle.js": "x\n",
            "run.log": "x\n",
        },
    )
    git("add", "-A")
    git("commit", "-qm", "Start")
    return session


@pytest.fixture
def dirty(project, clean):
    """Modified, untracked and ignored work."""
    work = {"src/app.py": "one\nthree\n", "notes/todo.md": "ideas\n", ".env": "A=1\n", "data/rows.csv": "1\n"}
    put(project, work)
    return clean
