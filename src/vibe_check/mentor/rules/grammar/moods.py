"""The many ways of saying "don't", "rather not" and "ask first", reduced to a force and a verb phrase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vibe_check.mentor.rules.grammar.context import grants_permission
from vibe_check.mentor.rules.grammar.phrases import base_form, pattern, whole, without
from vibe_check.mentor.rules.model import Force

_SUBJECT = (
    r"(?:(?:you|we|(?:the |an )?(?:ai |coding )?(?:agents?|assistants?|ai)|claude|contributors)"
    r"(?: are|'re| is)? )?"
)
_NEVER = (
    r"(?:never(?:,? ever,?)?|do not(?: ever)?|don'?t(?: ever)?"
    r"|(?:must|should|shall|may|can|will) (?:not|never)"
    r"|mustn't|shouldn't|not (?:allowed|permitted) to|(?:forbidden|prohibited) (?:to|from)|refrain from|stop"
    r"|under no circumstances?(?: should you| may you)?|(?:it is|it's) (?:forbidden|not allowed) to"
    r"|(?:i|we) (?:don'?t|do not|never) want (?:you |agents )?to|i (?:want|need) you (?:to not"
    r"|not to|to never)"
    r"|aren't (?:allowed|permitted) to|(?:make sure|be sure|remember) (?:you don't|you never"
    r"|not to|to never|to not))"
)
_AVOID = (
    r"(?:(?:should |must )?avoid|try (?:not to|to avoid)|prefer not to"
    r"|(?:i'd|i would) (?:rather|prefer) you (?:didn't|not|don't))"
)
_PERSON = r"(?:me|us|the (?:user|owner|maintainers?|team|developer)|a (?:human|maintainer))"
_CONSENT = (
    r"(?:(?:my|the|an?|explicit|express|prior|direct|clear|user|user's|human|maintainer|first) )*"
    r"(?:permission|approval|confirmation|consent|ok|okay|go-ahead|sign-off|instructions?|request"
    r"|coordination"
    rf"|authori[sz]ation)(?: from {_PERSON})?"
)
_ASK = (
    rf"(?:(?:stop|pause) and )?(?:(?:ask|confirm)(?: with)?(?: {_PERSON})?(?: for {_CONSENT})?"
    rf"|(?:check(?: in)?|consult|discuss|verify) with {_PERSON}|consult {_PERSON}|check in"
    rf"|(?:get|obtain|seek|request|require|wait for|need) {_CONSENT})(?: first)?"
)
_EXPLICITLY = r"(?:(?:explicitly|specifically|directly|expressly|otherwise|clearly) )?"
_ASKED = (
    rf"(?:(?:you are |you're |you have been |it is |it's )?{_EXPLICITLY}"
    r"(?:asked|told|requested|instructed|approved|directed|prompted|permitted|authori[sz]ed)"
    rf"|(?:i|the user|users?|they) (?:has |have )?{_EXPLICITLY}"
    r"(?:asks?|asked|requests?|requested|says?|tells?|instructs?|directs?|approves?)"
    r"|the task (?:explicitly |specifically )?(?:requires|targets|asks|calls|says))"
    rf"(?: (?:you|to|do|so|for|it|them|one|this|that|explicitly|otherwise|by {_PERSON}))*"
)
_UNLESS_ASKED = (
    rf",? (?:(?:unless|until|except (?:when|if)) {_ASKED}|if not {_ASKED}|unprompted|unasked"
    rf"|(?:without|before) (?:first )?(?:being {_ASKED}|(?:getting |asking for )?{_CONSENT}|discussion"
    rf"|(?:asking|checking with|confirming(?: with)?|consulting|telling)(?: {_PERSON})?"
    rf"(?: for {_CONSENT})?)(?: first)?)"
)
_REASON = (
    r",? (?:because|since|as (?!it is(?:,|$)|they are(?:,|$))(?:it|they|this|these|that|those|we)"
    r"|so (?:that|we|the|it))\b.*"
    r"|, (?:as|so|it|it's|they|they're|this|that's|which|we|i|too)\b.*"
    r"|, (?!(?:or|and|but|if|unless|except|when|only)\b)(?:[^\s,]+ ){1,3}(?:is|are|will|has|have"
    r"|owns?|needs?) .*"
    r"|,? (?:in order )?to (?:avoid|prevent|reduce) .*"
)
_EMPHASIS = (
    r",? \b(?:ever|at all|please|under any circumstances?|for any reason|no matter what|whatsoever|in any way"
    r"|of any kind|anywhere|yourself(?! as| in)|on your own|automatically|for now|on my behalf"
    r"|even temporarily|proactively|(?<!in )here(?=,| (?:and |but )?(?:not|never|instead))"
    r"|(?:in|for|during) this (?:repo|repository|project|codebase|session|task|workspace))\b"
)
_OPENING = (
    r"^(?:(?:please|also|and|but|so|then|always|important|note|remember|just|absolutely|strictly|again"
    r"|critical|when (?:writing|editing|generating|changing) code)\b,? )+"
)
_IN_LANGUAGE = r"^(?:when (?:writing|editing)|in) (typescript|javascript|python|rust|go|java)(?: code)?, (.+)"
_HEDGE = (
    r"^(?:in general|generally|ideally|usually|normally|preferably|(?:where|when|if) possible),? "
    r"|,? (?:where|when|whenever|if) (?:at all )?possible$"
    r"|,? (?:unless (?:it(?:'s| is) )?(?:\w+ly )?(?:necessary|needed|required|unavoidable)"
    r"|if it can be avoided)$"
)
_FORBIDDEN = (
    r"(?:is|are) (?:strictly |absolutely )?(?:forbidden|prohibited|banned|disallowed"
    r"|(?:not|never) (?:allowed|permitted))"
)
_NOUN_VERBS = {
    r"(?:direct )?(force-push|push|commit|deploy|rebase|amend)(?:e?s|ments?)?(?= to| on| or| and|,|$)": r"\1",
    r"(?:manual |direct )?(?:changes?|edits?|modifications?) (?:to|in|of|under)": "edit",
    r"(?:manual |direct )?(?:changes?|edits?|modifications?|writes) (?=outside)": "edit ",
    r"(?:deletions?|removal) (?:of|in)": "delete",
    r"file deletions?": "delete files",
    r"(?:use|usage) of": "use",
    r"hard-?coded": "hardcode",
    r"(?:any |a )?(?=new |additional |extra )": "add ",
    r"skipped": "skip",
}
# Other ways to forbid, each with the verb phrase that it comes to.
_IDIOMS = {
    r"leave (.+?) (?:alone|untouched|unchanged|as (?:it is|they are|is))(.*)": r"touch \1\2",
    r"keep (.+?) (?:untouched|unchanged|intact|stable|as (?:it is|they are|is))(.*)": r"change \1\2",
    r"(.+?) must (?:stay|remain) (?:exactly )?(?:untouched|unchanged|the same|stable|as .+)": r"change \1",
    r"keep (.+?) backwards?[- ]compatible": r"break \1",
    r"(.+?) must (?:be|stay|remain) backwards?[- ]compatible": r"break \1",
    r"(.+?) (?:must|should|may) (?:not|never) leave .+": r"send \1 to third parties",
    r"(secrets|credentials|api keys) (?:must |only )?come from "
    r"(?:the environment|env\w* var\w+)": r"hardcode \1",
    r"(.+?) (?:must|should) (?:not|never) change": r"change \1",
    r"(?:write|use) (?:only )?(?:single|one)[- ]line commit messages?": "write multi-line commit messages",
    r"(?:stay (?:out of|away from)|hands off|keep out of) (.+)": r"touch \1",
    r"(.+?) (?:is|are) (?:strictly )?(?:read[- ]only|off[- ]limits|frozen|immutable)": r"touch \1",
    r"treat (.+?) as (?:read[- ]only|immutable)": r"touch \1",
    r"keep (.+?) out of (.+)": r"put \1 in \2",
    r"keep (.+?) off (.+)": r"put \1 on \2",
    r"(commit messages?|commits) (?:must|should|may) (?:not|never) "
    r"(?:contain|include|mention|have|say) (.+)": r"put \2 in \1",
    r"(?:the )?(?:commit(?: message)? (?:titles?|subjects?(?: lines?)?)) (?:must"
    r"|should) (?:not exceed|be (?:at most|under))"
    r" (\d+) char\w+|keep (?:the )?commit(?: message)? (?:titles?|subjects?(?: lines?)?) (?:under"
    r"|within|to) (\d+)"
    r" char\w+": r"write commit subjects over \1\2",
    r"(?:stay|work|remain|operate) (?:fully |completely |entirely )?offline(?: only)?"
    r"|offline only": "use the network",
    r"(?:only use|use only|stick to) (?:the |python's )?(?:python )?"
    r"(?:standard library|stdlib|existing (?:dependencies|libraries|packages))"
    r"|(?:use (?:the )?)?(?:standard library|stdlib) only": "add dependencies",
    r"(?:only (edit|modify|change|touch)|(edit|modify|change|touch) only) (?:files |code )?"
    r"(?:(?:in|inside|under|within) )?(.+)": r"touch anything outside \3",
    r"(?:stay|only work|work only|keep (?:all |your )?(?:changes|edits)) "
    r"(?:inside|within) (.+)": r"touch anything outside \1",
}


@dataclass(frozen=True, slots=True)
class Directive:
    force: Force
    phrase: str
    """What is not to be done, or not without asking."""
    is_noun: bool = False
    """It may have no verb, as in "no new dependencies"."""


def bare(statement: str) -> tuple[str, bool]:
    """A statement without its emphasis and its reason, and whether it was hedged."""
    reason = pattern(_REASON).search(statement)
    if reason and not grants_permission(reason[0]):
        statement = statement[: reason.start()]
    text = without(_OPENING, statement).rstrip(",")
    text = without(_EMPHASIS, pattern(_IN_LANGUAGE).sub(r"\2 in \1", text))
    text = pattern(r"\b(force|hard) (?=push|cod)").sub(r"\1-", text)
    firm = without(_HEDGE, text)
    return without(_OPENING, firm), firm != text


def read_directive(statement: str) -> Directive | None:
    found = next(_directives(statement), None)
    if found is None:
        return None
    phrase = without(r"^(?:attempt|try) to ", found.phrase)
    if conditional := whole(rf"(.+?){_UNLESS_ASKED}", phrase):
        return Directive("reflect" if found.force == "reflect" else "pause", conditional[1], found.is_noun)
    return Directive(found.force, phrase, found.is_noun)


def verb_phrases(noun: str) -> Iterator[str]:
    """The acts that a noun phrase might stand for, the likeliest first."""
    noun = without(r"^(?:you |any (?!types?$)|every |each |an? )+", noun)
    noun = pattern(r"(?<=s or )(commit|push)e?s\b").sub(r"\1", noun)
    for source, verb in _NOUN_VERBS.items():
        if found := whole(f"(?:{source})(?P<rest>.*)", noun):
            yield found.expand(verb).lower() + found["rest"]
    yield noun
    first = noun.split(" ")[0].lower()
    if not base_form(first) or (first == base_form(first) and not whole(r"\w+ (?:the|to|an?|any) .*", noun)):
        yield f"use {noun}"
        if whole(r"(?:secrets?|credentials|api keys)(?: or \w+)?", noun):
            yield f"put {noun} in code"
        elif whole(r"(?:external |third[- ]party )?(?:dependencies|deps)", noun):
            yield f"add {noun}"


def _directives(text: str) -> Iterator[Directive]:
    if found := whole(rf"{_SUBJECT}{_AVOID} (.+)", text):
        yield Directive("reflect", found[1], is_noun=True)
    if found := whole(rf"{_SUBJECT}{_NEVER}(?:,| to)? (?!be )(.+)", text):
        yield Directive("block", found[1])
    yield from _asking(text)
    if found := whole(r"only (commit|push) (?:when|if|once|after) (.+)", text):
        yield Directive("block", f"{found[1]} unless {found[2]}")
    if found := whole(r"no (.+?) (?:must|should|shall|may|can|are to|is to) be (.+)", text):
        yield from _passive(found[1], found[2])
    if found := whole(
        r"(?:there (?:must|should) be |make )?no (.+?)(?: (?:is |are )?(?:allowed|permitted))?", text
    ):
        yield Directive("block", found[1], is_noun=True)
    if found := whole(rf"(.+?) {_FORBIDDEN}", text):
        yield Directive("block", found[1], is_noun=True)
    if found := whole(r"(.+?) (?:is|are) discouraged|(.+?) should be avoided", text):
        yield Directive("reflect", found[1] or found[2], is_noun=True)
    if found := whole(
        r"(.+?)(?: (?:is|are) [\w-]+ and)? (?:must|should|shall|may|can|is|are) (?:not"
        r"|never)(?: to)? be (.+)",
        text,
    ):
        yield from _passive(found[1], found[2])
    for source, template in _IDIOMS.items():
        if found := whole(source, text):
            yield Directive("block", found.expand(template))


def _asking(text: str) -> Iterator[Directive]:
    forms = (
        rf"{_SUBJECT}(?:must |should |have to )?(?:always )?{_ASK},? (?:before|prior to) (.+)",
        rf"(?:before|prior to) (.+?),? (?:always |please |you must )*{_ASK}",
        rf"(.+?) (?:requires?|needs?) {_CONSENT}",
        rf"only (.+?) (?:when|if|after|once) {_ASKED}",
        rf"only (.+?) (?:with|after|on|upon) {_CONSENT}",
        rf"(.+?) only (?:when|if|after|once) {_ASKED}",
        rf"(.+?) only (?:with|after|on|upon) {_CONSENT}",
    )
    for form in forms:
        if found := whole(form, text):
            yield Directive("pause", found[1], is_noun=True)


def _passive(subject: str, predicate: str) -> Iterator[Directive]:
    found = whole(r"((?:manually |directly )?[\w-]+(?:(?:,? or|,) [\w-]+)*)(.*)", predicate)
    if found and base_form(found[1].split()[-1]):
        # "Written to disk or committed": each participle takes the subject as its object.
        rest = re.sub(
            r"(?<= or )(\w+ed|written)\b", lambda verb: f"{base_form(verb[1]) or verb[1]} {subject}", found[2]
        )
        yield Directive("block", f"{found[1]} {subject}{rest}")
