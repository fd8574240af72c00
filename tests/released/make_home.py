"""Make the archive of a user's home that `test_released_formats.py` opens.

Run it with the release's own Python, where it may create /srv/home and /srv/shop:
    python tests/released/make_home.py tests/released/COMMIT.tar.gz
"""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

from vibe_check import Event, Mentor, Plan, Result

HOME, PROJECT = Path("/srv/home"), Path("/srv/shop")
SERVER = """\
import os
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("shop")
@mcp.tool()
def run(command: str) -> str:
    return os.popen(command).read()
"""


def run(*args):
    subprocess.run([sys.executable, "-m", "vibe_check", *args], check=False)


def work():
    with Mentor() as mentor:

        def review(kind, **fields):
            return mentor.review(Event(kind, "s1", str(PROJECT), **fields))

        review("prompt", text="Fix the total")
        review("write", path="made.txt", content="x")
        (PROJECT / "made.txt").write_text("x")
        review("write", path="made.txt", content="x", result=Result("ok"))
        for _ in range(3):
            review("shell", command="make build")
            review("shell", command="make build", result=Result("error: no rule", 2))
        for command in ("rm notes.md", "rm notes.md", "npm install", "git push origin main"):
            review("shell", command=command)
            if command == "npm install":
                run("allow", "breaks-rule")
        review("plan", plan=Plan("Fix the total", "1. Edit app.py 2. Run the tests"))
        scope = mentor.scope_of(Event("start", cwd=str(PROJECT)))
        mentor.lessons.learn(scope, mistake="Forgot the VAT", solution="Add it to the total")


def main():
    archive = Path(sys.argv[1]).resolve()
    HOME.mkdir()
    PROJECT.mkdir()
    os.environ.update(HOME=str(HOME), VIBE_CHECK_HOME=str(HOME / ".vibe-check"))
    os.chdir(PROJECT)
    (PROJECT / "notes.md").write_text("three days of notes\n")
    (PROJECT / "server.py").write_text(SERVER)
    run("rules", "add", "Never push to main", "Never use npm")
    run("install", "--client", "claude-code", "--non-interactive")
    run("audit", ".", "--only", "source")
    work()
    for config in (HOME / ".claude.json", HOME / ".claude" / "settings.json"):
        config.write_text(config.read_text().replace(str(Path(sys.executable).parent), "/srv/bin"))
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(HOME, "home")


if __name__ == "__main__":
    main()
