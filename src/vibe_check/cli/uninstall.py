"""`vibe-check uninstall`"""

from vibe_check.cli import client_changes
from vibe_check.cli.client_changes import ClientOption, ConfigOption, DryRunFlag
from vibe_check.cli.terminal import say
from vibe_check.clients.base.client import Client
from vibe_check.clients.catalogue import client_named
from vibe_check.clients.config.changes import plan_uninstall
from vibe_check.clients.config.locations import known_clients
from vibe_check.hook.health import stop_resident
from vibe_check.settings import load_settings


def command(client: ClientOption = None, config: ConfigOption = None, dry_run: DryRunFlag = False) -> None:
    """Remove the server and the hooks from a coding client, or from all of them. Your data stays."""
    settings = load_settings()
    client_changes.require_client_for_config(client, config)
    named = None if client is None else client_named(client, settings, config)
    clients = [known for known in known_clients(settings) if named is None or known.name == named.name]
    found: list[Client] = []

    def uninstall(target: Client) -> None:
        changes = plan_uninstall(target)
        client_changes.apply(target, changes, done="removed from", dry_run=dry_run)
        if changes.parts:
            found.append(target)

    client_changes.for_each([named] if named and config else clients, uninstall)
    if not found:
        say("Nothing to remove.")
    elif dry_run:
        say("Dry run: nothing was written.")
    else:
        stop_resident(settings)
        say(f"Rules, lessons, keys and checkpoints are still in {settings.home}.")
