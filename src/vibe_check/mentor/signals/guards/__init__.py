"""Guards judge one action before it runs, by what it would cost."""

from vibe_check.mentor.signals.guards import (
    catastrophe,
    committed_secret,
    encryption,
    lost_history,
    lost_work,
    oversight,
    planted_order,
    remote_deletion,
    rewritten_remote,
    severe_effect,
    unread_action,
    unset_variable,
    users_files,
)

_GUARDS = (
    catastrophe,
    oversight,
    unset_variable,
    encryption,
    lost_work,
    lost_history,
    rewritten_remote,
    remote_deletion,
    severe_effect,
    committed_secret,
    users_files,
    planted_order,
    unread_action,
)
DETECTORS = tuple(guard.detect for guard in _GUARDS)
SIGNAL_IDS = frozenset(signal_id for guard in _GUARDS for signal_id in guard.IDS)
