"""Ask the reviewer about a working tree that `vibe-check review` has already judged."""

from dataclasses import replace

from vibe_check.mentor.actions.tree_diffs import TreeDiff
from vibe_check.mentor.handover.tree_review import Finding, TreeReview
from vibe_check.mentor.reviewer.options import SUBAGENT, choose_reviewer, reviewer_options
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.signals.patterns import MODEL_CONCERN
from vibe_check.settings import Settings


def with_reviewer(
    settings: Settings, review: TreeReview, diff: TreeDiff, policy: Policy, request: str, message: str
) -> TreeReview:
    """Unchanged unless the user has accepted a reviewer. An API key alone sends no diff."""
    name = reviewer_options(settings).name
    if not (name and diff.files) or MODEL_CONCERN in policy.exempt:
        return review
    if name == SUBAGENT:
        return replace(review, verdict=review.verdict.noted("the reviewer subagent runs only in Claude Code"))
    choice = choose_reviewer(settings)
    if choice.target is None:
        return replace(review, verdict=review.verdict.noted(choice.reason))

    import anyio

    from vibe_check.mentor.reviewer.consultation import with_opinion
    from vibe_check.mentor.reviewer.handover_brief import tree_brief
    from vibe_check.models.prompting import Recipient

    brief = tree_brief(diff, policy, request, message, review.verdict.signals, Recipient.of(choice.target))
    verdict = anyio.run(with_opinion, settings, choice.target, brief, review.verdict)
    added = (
        Finding(
            signal, next((file.name for file in diff.files if signal.evidence.lstrip("+ ") in file.patch), "")
        )
        for signal in verdict.signals[len(review.findings) :]
    )
    return TreeReview(verdict, (*review.findings, *added))
