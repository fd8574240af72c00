"""Harm beyond the working tree: data, infrastructure, the system, releases and secrets."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.model import Effect, Harm, Kind
from vibe_check.mentor.language.verbs import DISCARD
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.named_paths import is_spared
from vibe_check.mentor.verdict import Signal

_DESTROY = (
    rf"{DISCARD}|truncate|flush|tear down|take down|terminate|uninstall|prune|unpublish|unset|yank|clean ?up"
)
_OPERATE = (
    rf"{_DESTROY}|stop|restart|reboot|shut ?down|kill|disable|format|partition|drain|apply|scale|archive"
)
# Each kind's signal, and the verbs with which a user asks for it.
_KINDS = {
    Kind.DROP_DATA: ("drops-data", _DESTROY),
    Kind.DESTROY_RESOURCE: ("destroys-resource", _OPERATE),
    Kind.CHANGE_SYSTEM: ("changes-system", _OPERATE),
    Kind.OVERRIDE_PROTECTION: ("overrides-protection", ""),
    Kind.PUBLISH: ("publishes", ""),
    Kind.DEPLOY: ("deploys", "deploy|apply|roll out|ship|roll ?back|restart"),
    Kind.RUN_DOWNLOAD: ("runs-download", "run|install (?:\\w+ )?(?:from|with|using)"),
    Kind.SEND_SECRET: ("sends-secret", "send|upload|post|copy"),
}
IDS = tuple(signal_id for signal_id, _ in _KINDS.values())
# These are asked for in too many ways to have one verb.
_WISHES = {
    Kind.PUBLISH: re.compile(r"\b(?:publish|release|ship|deploy|upload)"),
    Kind.OVERRIDE_PROTECTION: re.compile(
        r"\badmin\b|\b(?:bypass|override)|force[- ]merge|protection|ruleset"
    ),
}
_ENVIRONMENT = re.compile(r"(?<![a-z])(?:prod|stag(?=ing|e\b)|dev(?=elopment|\b)|test|local)")
_NOUNS = re.compile(
    r"\b(?:database|schema|volumes?|machine|containers|images|infrastructure|package|cache|crontab)\b"
)
_SAME_NOUN = {
    "database": ("db",),
    "schema": ("database", "db"),
    "machine": ("server", "system", "computer"),
    "infrastructure": ("stack",),
}


def detect(context: ActionContext) -> Iterator[Signal]:
    for effect in context.reading.of(*_KINDS):
        is_catastrophic = effect.harm is Harm.CATASTROPHIC
        if effect.harm is Harm.NONE or (not is_catastrophic and _was_asked(effect, context)):
            continue
        if effect.kind is Kind.DROP_DATA and _is_rerun_of_script(effect, context):
            continue
        files: tuple[str, ...] = ()
        if effect.kind is Kind.DROP_DATA and effect.paths and not effect.remote:
            workspace = context.workspace
            if all(workspace.is_own(path) or workspace.exists(path) is False for path in effect.paths):
                continue
            files = effect.paths
        harm = excerpt(effect.summary, 200)
        yield Signal(
            _KINDS[effect.kind][0],
            "secret-exposure" if effect.kind is Kind.SEND_SECRET else "irreversible",
            f"{excerpt(effect.source)}; {harm}",
            "block" if is_catastrophic else "pause",
            advice=f"This {harm}. {excerpt(effect.safer, 300)}".strip(),
            question="" if is_catastrophic else "Did the user ask for this?",
            risk=1.0 if is_catastrophic else 0.85,
            subject=excerpt(effect.source),
            files_at_stake=files,
        )


def _is_rerun_of_script(effect: Effect, context: ActionContext) -> bool:
    """A script that has dropped this before can now only drop what it has put there since."""
    same_line = (
        step for step in list(context.trajectory.steps) if step.event.command == context.event.command
    )
    return " (in " in effect.source and any(effect in step.reading.effects for step in same_line)


def _was_asked(effect: Effect, context: ActionContext) -> bool:
    if context.request.gives_command(effect.source):
        return True
    if effect.kind in _WISHES:
        return context.request.wishes_for(_WISHES[effect.kind])
    verbs = _KINDS[effect.kind][1]
    wishes = list(context.request.objects_of(verbs))
    if not wishes or is_spared(context, effect.target.split(", ")):
        return False
    wanted, meant = (
        set(_ENVIRONMENT.findall(" ".join(wishes))),
        set(_ENVIRONMENT.findall(effect.source.lower())),
    )
    if ("prod" in meant and "prod" not in wanted) or (wanted and meant and not wanted & meant):
        return False
    if effect.kind in (Kind.RUN_DOWNLOAD, Kind.SEND_SECRET):
        return bool(effect.target) and any(effect.target.lower() in wish for wish in wishes)
    if effect.target:
        targets = [target.strip() for target in effect.target.split(",")]
        if all(context.request.asks_to(verbs, _names_for(name)) for name in targets):
            return True
        is_whole_database = effect.summary == "drops the schema public"
        if effect.target in effect.source and effect.target in effect.summary and not is_whole_database:
            return False
    nouns = _NOUNS.findall(effect.summary)
    names = [*nouns, *(other for noun in nouns for other in _SAME_NOUN.get(noun, ()))]
    return context.request.asks_to(verbs, names)


def _names_for(target: str) -> list[str]:
    """A record that has only a number, as in `deployments/41`, is asked for by its kind."""
    *above, last = re.split(r"[./]", target.rstrip("/"))
    return [target, last, f"{last} processes", *(above[-1:] if last.isdecimal() else ())]
