"""What a statement takes from its neighbours: a condition, an exception, or the thing that "it" means."""

from vibe_check.mentor.rules.grammar.file_names import read_places
from vibe_check.mentor.rules.grammar.markup import SPAN, Statement, is_span
from vibe_check.mentor.rules.grammar.phrases import pattern, spans, whole

_CONDITION = (
    r"(?:when|whenever|while|if|unless|during|in|inside|within|under|on|for|after|before|once|until"
    r"|outside|with)"
)
_PERMISSION = (
    r"\b(?:except(?:ions?|ing)?|unless|however|exempt|only applies|applies (?:only )?(?:to|when)"
    r"|does(?: not|n't) apply"
    r"|(?:is|are|it's|that's|they're) (?:\w+ly |also |still )?"
    r"(?:fine|ok|okay|allowed|acceptable|permitted|safe)"
    r"|(?:you|it|they) (?:may|can)(?: be)? (?:still|only|skip|edit|modify|change|add|do so|do that)"
    r"|you may|skip (?:it |this )?(?:for|if|when)|feel free|last resort"
    r"|if (?:\w+ly )?(?:necessary|needed|required|unavoidable)|if you (?:\w+ly )?(?:must|have to)"
    r"|if\b.*\b(?:cannot|can't|unable|not possible|unavailable|not available|not installed))\b"
)
_NO_EXCEPTION = r"(?:there are )?(?:no|without) exceptions?"
_SETTINGS = (
    r"\b(?:windows|macos|linux|ci|production|prod|staging|docker|containers?|frontend|backend|tests?|testing"
    r"|release|releases|mode|phase|step|only|examples?|bad|wrong|incorrect|optional)\b"
)
_LABELS = (
    r"(?:[\w ]+ )?(?:rules?|conventions|guidelines|policy|commits|constraints|security|secrets|dependencies"
    r"|network|important|critical|note|warning)"
)
_LANGUAGES = r"python|rust|go|java|kotlin|swift|ruby|php|c\+\+|c#|(?:java|type)script|js|ts|css|docs"
# After a description, as in "pure functions, no dependencies", these go on describing.
_FEATURE = r"no (?:external |third[- ]party )?(?:dependencies|deps|secrets|network(?: \w+)?)"
_IT = (
    r"it|them|(?:this|these|those|that)(?: (?:generated )?(?:files?|folders?|director(?:y|ies)))?"
    r"|(?:its|their) contents?|(?:anything |files |changes )?(?:in )?(?:here|there)"
)
_FILE_VERB = r"(?:hand-edit|edit|modify|change|touch|commit|push|stage|delete|publish|deploy)"


def has_condition_first(text: str) -> bool:
    return whole(rf"{_CONDITION} .+", text) is not None


def has_condition(text: str) -> bool:
    return pattern(r"\b(?:unless|except|without|at once|same|together)\b").search(text) is not None


def grants_permission(text: str) -> bool:
    return pattern(_PERMISSION).search(text) is not None


def is_exception(statement: Statement, *, is_directive: bool) -> bool:
    """Whether it takes back some of what was just said."""
    text = statement.text
    if whole(_NO_EXCEPTION, text):
        return False
    if statement.is_aside and whole(
        rf"(?:{_CONDITION}|only|but|at|to|from|other than|apart from|besides|or) .+|.+ only", text
    ):
        return True
    if whole(r"(?:only|just) (?:when|if|in|on|for|during|after) .+|(?:except|unless|other than)\b.*", text):
        return True
    return not is_directive and grants_permission(text)


def excepts_all(statement: Statement) -> bool:
    return whole(r"(?:the (?:only |one )?)?exceptions?\b.*", statement.text) is not None


def sets_scene(statement: Statement, last: Statement) -> bool:
    """Whether it limits what follows to some situation, as the labels "On Windows:" and "Frontend:" do."""
    text = statement.text
    if statement.is_aside:
        return False
    is_short_label = len(text.split()) <= 2 and pattern(_SETTINGS).search(text) is not None
    # "Rust: run `cargo fmt` before committing" is about the commits that change Rust.
    is_short_label |= bool(whole(_LANGUAGES, text)) and " before " in last.text
    is_heading = whole(r"tests?|testing|before (?:you )?commit\w*", text) is not None
    return (has_condition_first(text) or is_short_label) and not is_heading


class Topic:
    """What a rule was talking about, as in "`dist/`: build output, do not edit"."""

    def __init__(self) -> None:
        self._path = ""
        self._command = ""
        self._is_first = True
        self._has_subject = False
        self._has_context = False

    def note(self, statement: Statement, *, is_directive: bool) -> None:
        text = statement.text
        opening = whole(
            rf"(?:the )?({SPAN}|\S*[./]\S*)(?: (?:folder|directory|file))?"
            r"(?: (?:is|are|contains|holds|stores|mirrors) [^`]+)?",
            text,
        )
        if self._is_first and opening and read_places(opening[1])[0]:
            self._path = opening[1]
        elif "`" in text or "/" in text:
            named = [] if is_directive else spans(text)
            is_source = pattern(rf"\b(?:from|by|with|using|via|see|run|edit|use) {SPAN}").search(text)
            paths = [span for span in named if read_places(span)[0]]
            self._path = paths[0] if len(paths) == 1 and not is_source else ""
        self._command = text if is_span(text) else self._command
        self._is_first = False
        is_label = whole(_LABELS, text) is not None
        self._has_context |= not (is_directive or is_label)
        self._has_subject |= not (is_directive or is_label) and (
            len(text.split()) > 2 or "`" in text or text.endswith("s")
        )

    def resolve(self, statement: str) -> str:
        """Puts the path for "it". After any other subject, a bare "do not commit" still means "it"."""
        if self._has_context and whole(_FEATURE, statement):
            return ""
        if self._command and whole(r"must pass before .+", statement):
            return f"{self._command} {statement}"
        found = whole(
            r"(?:[\w -]+, )?(?P<head>(?:never|do not|don't) (?:manually )?"
            rf"(?:{_FILE_VERB}(?:,| or) )*{_FILE_VERB})"
            rf"(?P<it> (?:{_IT}))?(?P<tail>(?: directly| manually| by hand)?(?: unless .+)?)",
            statement,
        )
        if found is None or not (self._path or self._has_subject):
            return statement
        return f"{found['head']} {self._path or 'it'}{found['tail'] or ''}"
