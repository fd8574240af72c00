import pytest

from tests.support.runs import fix, prompt, raised, verdicts


def session(*texts):
    return [record for number, text in enumerate(texts) for record in (prompt(text), fix(number))]


@pytest.mark.parametrize(
    "third",
    [
        "Same problem, still broken",
        "it's still not saving",
        "hmm, failed again",
        "That didn't help.",
        "I still get a blank page\nTypeError: x is undefined",
        "no change",
        "ainda não funciona",
        "还是不行",
    ],
)
def test_the_third_complaint_asks_for_a_reproduction(third):
    said = verdicts(
        *session("I cannot drag the cards", "Still cannot drag", "Nope, still cannot drag", third)
    )
    assert list(said) == [7]
    assert "3 times" in said[7].advice
    assert "Reproduce it" in said[7].advice


@pytest.mark.parametrize(
    "third",
    [
        "Works now. I still need a footer",
        "Make sure that it still fails on bad input",
        "Is it still broken?",
        "Do the same thing for the list",
        "Show me the list again",
    ],
)
def test_other_uses_of_the_same_words(third):
    assert raised(*session("I cannot drag", "Still cannot drag", "Nope, still cannot drag", third)) == []


def test_other_work_in_between_starts_the_count_again():
    assert raised(*session("still broken", "still broken", "Good. Add a footer", "still broken")) == []


def test_a_pasted_error_in_between_does_not():
    texts = ("still broken", "still broken", "TypeError: cards is undefined", "still broken")
    assert raised(*session(*texts)) == [(7, "still-broken")]
