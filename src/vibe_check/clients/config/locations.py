"""The files that were named with `--config`, remembered so that `doctor` and `uninstall` find them."""

from pathlib import Path

from vibe_check.atomic_files import make_private_folder
from vibe_check.clients.base.client import Client
from vibe_check.clients.catalogue import CLIENTS
from vibe_check.clients.config.files import ConfigFile
from vibe_check.errors import VibeCheckError
from vibe_check.settings import Settings

_FILE_NAME = "client-configs.json"


def known_clients(settings: Settings) -> list[Client]:
    """Each client at its usual files, then at each other file that it was installed in."""
    record = ConfigFile(settings.home / _FILE_NAME)
    return [
        client(settings, config)
        for name, client in CLIENTS.items()
        for config in (None, *(Path(str(path)) for path in record.get((name,), list)))
    ]


def remember(client: Client) -> None:
    if client.config is None or client.config in client.usual_server_files():
        return
    record = ConfigFile(client.settings.home / _FILE_NAME)
    record.set((client.name,), sorted({*record.get((client.name,), list), str(client.config)}))
    try:
        make_private_folder(client.settings.home)
        record.save()
    except OSError as error:
        raise VibeCheckError(f"cannot write {record.path}: {error.strerror}") from error
