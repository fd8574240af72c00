import pytest
from hypothesis import given
from hypothesis import strategies as st

from vibe_check.excerpts import excerpt
from vibe_check.masking import mask, mask_json

KEY = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("use {} here", KEY),
        ("id {}", "AKIA" + "Q7" * 8),
        ("postgres://admin:{}@db/app", "hunter2"),
        ("export DB_PASSWORD={}", "correcthorse"),
        ('{{"api_key": "{}"}}', "9f8e7d6c5b4a"),
        ("Authorization: Bearer {}", "abc123def456ghi789"),
        ("aws_secret_access_key = {}", "wJa1rXUtnFEMI/K7MDENG"),
        ("the password is {}", "s3cretpw"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "MIIE" * 16),
    ],
)
def test_secrets_are_masked(text, secret):
    masked = mask(text.format(secret))
    assert (secret in masked, "[masked]" in masked) == (False, True)


@pytest.mark.parametrize(
    "text",
    [
        "Add a password reset form",
        "token = request.headers.token",
        "API_KEY=$API_KEY",
        "password = get_password()",
        "the task-runner-for-the-nightly-builds job",
        "commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39",
        "http://localhost:8080/users/@me",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_a_key_names_its_value():
    assert mask_json({"auth": [{"password": "hunter22"}], "n": 1}) == {
        "auth": [{"password": "[masked]"}],
        "n": 1,
    }


@given(st.text(), st.integers(10, 60))
def test_no_excerpt_holds_part_of_a_key_or_a_control_code(prefix, limit):
    quoted = excerpt(f"{prefix} \x1b[31m {KEY}", limit)
    assert ("ghp_a" in quoted, "\x1b" in quoted, len(quoted) <= limit) == (False, False, True)
