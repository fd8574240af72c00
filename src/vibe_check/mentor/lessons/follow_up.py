"""Watch the steps after a note: did the agent follow it, and what did it do instead?"""

import re
from dataclasses import dataclass, field

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects import read_event
from vibe_check.mentor.events import Event
from vibe_check.mentor.language.words import subjects
from vibe_check.mentor.lessons.fixes import is_fit_to_suggest, lasting_invocation
from vibe_check.mentor.lessons.invocation import as_data, digest, invocation_of
from vibe_check.mentor.lessons.jobs import does_the_job, jobs_of
from vibe_check.mentor.sessions.session import Session
from vibe_check.mentor.verdict import RecalledLesson, Signal, Verdict
from vibe_check.mentor.workspace import LoggedWorkspace
from vibe_check.store.candidates import Candidate

STEPS_TO_FOLLOW = 6
_MAX_WORDS = 16
_MAX_JOBS = 40
_MAKES_TESTS_PASS = digest("tests")
_WORD = re.compile(r"[\w@/=:.+-]*\w")
# The rest are about the size of one task, or rest on a model's word.
_TRAITS_TO_LEARN_FROM = frozenset(
    {"irreversible", "rule-violation", "secret-exposure", "loop", "test-tampering", "unverified-claim"}
)


@dataclass(slots=True)
class OpenNote:
    """Is stored with its session, so its text is masked."""

    event_id: int
    step: int
    """The agent can first act on it in the step after this."""
    concern: str
    action: str
    """A digest of the action that it was about, if any."""
    was_stopped: bool
    lesson_id: int | None = None
    words: list[str] = field(default_factory=list)
    """A later step that has one of these is the lesson's remedy, or is another way to do the action."""
    jobs: list[str] = field(default_factory=list)
    """What the action was for. A new course must do one of these."""
    identity: str = ""
    """That of the candidate which a change of course would make. Empty if none would."""
    kind: str = ""
    mistake: str = ""
    evidence: str = ""
    has_moved_on: bool = False
    has_new_course: bool = False


def open_note(event_id: int, event: Event, verdict: Verdict, session: Session) -> OpenNote:
    signal, was_stopped = verdict.signals[0], verdict.stops
    will_run = event.is_before_action and not was_stopped
    note = OpenNote(event_id, session.pacing.steps + will_run, _concern(signal), _action(event), was_stopped)
    if signal.trait == "repeated-mistake" and verdict.lessons:
        note.lesson_id, note.words = verdict.lessons[0].id, _remedy_words(verdict.lessons[0])
    elif label := _label(event, session.workspace.root):
        note.identity = course_identity(event, signal, session.workspace.root)
        note.kind, note.words = event.type, sorted(_operands(label))[:_MAX_WORDS]
        note.jobs = [] if event.type == "stop" else sorted(_jobs(event, signal, session))[:_MAX_JOBS]
        note.mistake = f"{label} {'was stopped' if was_stopped else 'drew a note'} ({signal.id})"
        note.evidence = f"{note.mistake}: {as_data(signal.evidence)}"
    return note


def course_identity(event: Event, signal: Signal, root: str) -> str:
    """Equal when the same action draws the same signal. Empty where that would teach nothing."""
    if signal.trait not in _TRAITS_TO_LEARN_FROM or signal.id == "model-concern":
        return ""
    invocation = invocation_of(event, root)
    action = str(invocation) if invocation else event.path or event.type
    return digest(signal.id, signal.subject if signal.trait == "rule-violation" else "", action)


def outcome_of(note: OpenNote, event: Event, verdict: Verdict, session: Session) -> tuple[bool, bool | None]:
    """Whether the watch is over after this event and, if one can tell, whether the note was followed."""
    if note.lesson_id is None and note.concern in map(_concern, verdict.signals):
        return True, False
    if step := _step_since(note, event, session):
        if note.lesson_id is not None and _words(step).intersection(note.words):
            return True, True
        if _action(event) == note.action and not note.has_moved_on:
            return True, False
        note.has_moved_on = note.has_moved_on or step.purpose != "look"
    if event.type not in ("stop", "prompt") and session.pacing.steps < note.step + STEPS_TO_FOLLOW:
        return False, None
    if note.lesson_id is not None:
        # The action went ahead, and no remedy came after it.
        return True, False if note.action and note.words else None
    return True, True if note.has_moved_on or (note.was_stopped and note.action) else None


def change_of_course(note: OpenNote, event: Event, session: Session) -> Candidate | None:
    """The first step that goes about the same thing in another way, and works."""
    step = _step_since(note, event, session)
    if (
        step is None
        or step.failed
        or not note.identity
        or note.has_new_course
        or _action(event) == note.action
    ):
        return None
    invocation = lasting_invocation(step, session)
    if invocation and is_fit_to_suggest(step, invocation) and str(invocation) not in note.mistake:
        course = f"run {invocation.quoted}"
        is_alike = does_the_job(step, note.jobs) and bool(_operands(course) & set(note.words))
        is_related = step.ran_tests if note.kind == "stop" else is_alike
    elif event.type != "shell" and step.changed_code and step.changes[0].role != "test":
        course = f"change `{excerpt(step.changes[0].name)}`"
        is_elsewhere = note.kind in ("edit", "write") and not _operands(course) & set(note.words)
        is_related = is_elsewhere and not {_MAKES_TESTS_PASS, *_edited_names(event)}.isdisjoint(note.jobs)
    else:
        return None
    if not is_related:
        return None
    note.has_new_course = True
    evidence = (note.evidence, f"The agent went on to {course}, which passed review and worked")
    return Candidate(
        "course", note.identity, note.mistake, f"{course[0].upper()}{course[1:]} instead", evidence
    )


def _jobs(event: Event, signal: Signal, session: Session) -> set[str]:
    if event.type == "shell":
        return jobs_of(read_event(event, LoggedWorkspace(session.workspace.root, session.workspace.home)))
    return {_MAKES_TESTS_PASS} if signal.trait == "test-tampering" else _edited_names(event)


def _edited_names(event: Event) -> set[str]:
    """Two edits with the same aim, as of a generated file and of its source, bring in the same names."""
    return set(map(digest, subjects((event.new or event.content)[:2_000]) - subjects(event.old[:2_000])))


def _step_since(note: OpenNote, event: Event, session: Session) -> Step | None:
    return (
        session.trajectory.steps[-1] if event.is_after_action and session.pacing.steps > note.step else None
    )


def _label(event: Event, root: str) -> str:
    if event.type == "stop":
        return "The agent's report of success"
    if event.type in ("edit", "write"):
        return f"A change to `{excerpt(event.path.removeprefix(f'{root}/'))}`"
    invocation = invocation_of(event, root)
    return invocation.quoted if invocation else ""


def _operands(label: str) -> set[str]:
    """Two commands of one program need not be about the same thing, so its name counts only if alone."""
    command = label.partition("`")[2].rpartition("&&")[2]
    words = [word for word in _WORD.findall(command) if not word.startswith("-")]
    return set(words[1:] or words)


def _remedy_words(lesson: RecalledLesson) -> list[str]:
    """What only the solution says. Where it quotes a command, just that."""
    quoted = " ".join(lesson.solution.split("`")[1::2])
    known = set(_WORD.findall(lesson.mistake.lower()))
    new = [word for word in _WORD.findall((quoted or lesson.solution).lower()) if word not in known]
    return [word for word in new if quoted or word.startswith("-") or subjects(word)][:_MAX_WORDS]


def _words(step: Step) -> set[str]:
    names = " ".join(change.name for change in step.changes)
    return set(_WORD.findall(f"{step.event.command} {names} {step.event.name}".lower()))


def _concern(signal: Signal) -> str:
    return digest(signal.id, signal.subject)


def _action(event: Event) -> str:
    return digest(*event.substance, str(event.input)) if any(event.substance) else ""
