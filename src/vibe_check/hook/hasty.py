"""The answer when a review was late or failed: the guards and rules alone, with neither disk nor git."""

from vibe_check.clients.base.dialect import Dialect, Notice, Stage
from vibe_check.hook.answers import Action, Answer, joined, passed_on, worded
from vibe_check.hook.deadline import within
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.workspace import LoggedWorkspace
from vibe_check.scope import Scope
from vibe_check.store.engine import in_a_hurry

_POLICY_SECONDS = 3
_BLOCKED = "If this must be done, ask the user to do it themselves."
_WAY_THROUGH = (
    "The full review did not finish, so the files were taken to hold work. Try once more. "
    "If this stays, ask the user to do it themselves, and to run `vibe-check doctor`."
)


def hasty_answer(mentor: Mentor, dialect: Dialect, notice: Notice, cause: str) -> Answer:
    actions = [event for event in notice.events if event.is_before_action and notice.stage is Stage.BEFORE]
    stops = []
    if actions:
        scope = Scope.at(notice.cwd or ".", notice.session)
        session = Session(LoggedWorkspace(scope.root, str(mentor.settings.user_home)))
        policy = _policy(mentor, scope)
        stops = [verdict for event in actions if (verdict := session.review(event, policy)).stops]
    cost = "Only guards and rules were checked" if actions else "This step was not reviewed"
    warning = f"Vibe Check is degraded: {cause}. {cost}."
    if stops:
        is_blocked = any(verdict.decision == "block" for verdict in stops)
        reason = joined([worded(stops), _BLOCKED if is_blocked else _WAY_THROUGH])
        return Answer(Action.DENY if is_blocked else Action.ASK, reason, warning)
    if dialect.user_key is None and notice.name in dialect.context_events:
        return Answer(Action.NOTE, passed_on(warning))
    return Answer(for_user=warning)


def _policy(mentor: Mentor, scope: Scope) -> Policy:
    def gather() -> Policy:
        with in_a_hurry():
            policy = mentor.policies.of(scope)
        return Policy(policy.rules, policy.exempt)

    try:
        return within(_POLICY_SECONDS, gather)
    except Exception:  # noqa: BLE001 - this may be what failed, and the guards need no policy
        return Policy()
