"""Each time that a model was asked: what it was sent, what that cost, and what the agent did next."""

from collections.abc import Iterable
from functools import reduce

from starlette.responses import Response

from vibe_check.mentor.sessions.timeline import Timeline
from vibe_check.store.model_reviews import ModelReview, ModelReviews, ModelUse
from vibe_check.web.visit import NotFoundError, PageRequest

_ENTRIES_AFTER = 12


def index(visit: PageRequest) -> Response:
    session = visit.request.query_params.get("session")
    reviews = [review for review in reviews_since(visit, 0) if session in (None, review.scope.session)]
    return visit.render(
        "reviews.html",
        page=visit.paged(reviews),
        reviews=reviews,
        use=use_of(reviews),
        project=visit.chosen_project,
        session=session,
    )


def show(visit: PageRequest) -> Response:
    review = ModelReviews(visit.database).get(visit.number("id"))
    if review is None:
        raise NotFoundError("There is no such review. Each is deleted with its session.")
    entries = Timeline(visit.database, review.scope).since(review.started_at, _ENTRIES_AFTER)
    return visit.render("review.html", review=review, project=review.scope.project, entries=entries)


def reviews_since(visit: PageRequest, since: float) -> list[ModelReview]:
    """Of the chosen project, the newest first."""
    trees = visit.chosen_trees
    reviews = ModelReviews(visit.database).since(since) if visit.local else []
    return [review for review in reviews if trees is None or review.scope.project in trees]


def use_of(reviews: Iterable[ModelReview]) -> ModelUse:
    return reduce(ModelUse.including, reviews, ModelUse())
