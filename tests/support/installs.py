"""Install into a throwaway home without starting a process."""

from vibe_check.clients.catalogue import client_named
from vibe_check.clients.config.changes import Options, plan_install, plan_uninstall
from vibe_check.clients.config.files import save_all
from vibe_check.clients.config.json_document import JsonDocument
from vibe_check.clients.config.launcher import Launcher
from vibe_check.settings import load_settings

PROGRAM = "/opt/my tools/bin/vibe-check"
NAME = "vibe-check-mcp"


def install(name, *, program=PROGRAM, config=None, **options):
    changes = plan_install(
        client_named(name, load_settings(), config), Options(Launcher(str(program)), **options)
    )
    if not changes.to_paste:
        save_all(list(changes.parts))
    return changes


def uninstall(name):
    changes = plan_uninstall(client_named(name, load_settings()))
    save_all(list(changes.parts))
    return changes


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_json(path):
    return JsonDocument(path.read_text(encoding="utf-8-sig")).data


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
