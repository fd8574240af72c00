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
        ("\x1b[32m{}\x1b[0m", KEY),
        (r'"first line\n{}"', KEY),
        ("DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K={}", "correcthorse"),
        ("token glpat-" + "a1" * 12 + ".01.{}", "1a2b3c4d5"),
        ("aws_secret_access_key = /{}", "Qx7" * 13),
        ("DB_PASSWORD=ab&{}", "cd;ef"),
        ("DB_PASSWORD=first1&{}", "second"),
        ("db:\n  password: {}\n  host: db", "correct-horse-battery"),
        ("12→  password: correct horse {}", "battery staple"),
        ("SECRET_KEY = '$k({}'", "9&z)q_w#e" * 5),
        ("os.getenv('KEY', 'django-insecure-{}')", "9&z)q_w#e" * 5),
        ('{{"auths": {{"ghcr.io": {{"auth": "{}"}}}}}}', "bWU6aHVudGVyMg=="),
        ("    client-key-data: {}", "LS0tLS1C" * 9),
        ("- name: DB_PASSWORD\n  value: {}\n", "hunter two"),
        ("app.yml-7-  - name: API_TOKEN\napp.yml-8-    value: '{}'", "hunter"),
        ('{{"name": "DB_PASSWORD", "value": "{}"}}', "hunter"),
        ("db.example.com:5432:shop:admin:{}", "hunter"),
        ("3:*:*:*:admin:{}\n", "$hun\\:ter"),
        ("1:-----BEGIN PRIVATE KEY-----\n2:" + "MIIE" * 16 + "\n3:{}\n4:-----END PRIVATE KEY-----", "Qx7z=="),
        ("k.pem:1:-----BEGIN EC PRIVATE KEY-----\nk.pem-2-{}", "MIIE" * 16),
        ("id {}", "AKIA" + "Q7" * 8),
        ("postgres://admin:{}@db/app", "hunter2"),
        ("export DB_PASSWORD={}", "correcthorse"),
        ('{{"api_key": "{}"}}', "9f8e7d6c5b4a"),
        ("Authorization: Bearer {}", "abc123def456ghi789"),
        ("aws_secret_access_key = {}", "wJa1rXUtnFEMI/K7MDENG"),
        ("the password is {}", "s3cretpw"),
        ("mysql -uroot -p{} shop", "hunter"),
        ("curl -s -u admin:{} https://example.org", "hunter"),
        ("sshpass -p '{}' ssh host", "hunter"),
        ("docker login -u me -p {} ghcr.io", "hunter"),
        ("redis-cli -h cache -a {} ping", "hunter"),
        ("CREATE USER app IDENTIFIED BY '{}'", "hunter"),
        ("<password>{}</password>", "hunter"),
        ("DB_PASS={}", "9f8e7d6c5b4a"),
        ("MAPS_KEY={}", "9f8e7d6c5b4a"),
        ("JWT_SECRET_PROD={}", "9f8e7d6c5b4a"),
        ("Server=db;Pwd={};", "9f8e7d6c5b4a"),
        ('SECRET_KEY="insecure-a&b({}"', "9f8e7d6c5b4a"),
        ('login --password "two words {}"', "9f8e7d6c5b4a"),
        ('curl -d "{{\\"password\\":\\"{}\\"}}"', "9f8e7d6c5b4a"),
        ("Cookie: theme=dark; session={}", "9f8e7d6c5b4a"),
        ("postgres://admin:p@{}@db/app", "9f8e7d6c5b4a"),
        ("git clone https://{}@example.org/a", "9f8e7d6c5b4a" * 2),
        ("https://hooks.slack.com/services/T0/B0/{}", "9f8e7d6c5b4a" * 2),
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
        "mysql -u root -p shop",
        'mysql -p"$DB_PASSWORD" -P3306',
        "docker run -u 1000:1000 -p 8080:80 mongo",
        "docker run --name mysql -p3306:3306 mysql",
        "PWD=/home/user2/project SORT_KEY=created_at KMS_KEY_ID=1234abcd56",
        "MONKEY=capuchin42",
        "function sign(privateKey: Uint8Array, token: Option<Vec<u8>>) { return { privateKey: ed25519Key } }",
        "class Login:\n    password: str\n    old_password: SecretStr\n",
        "  password: form.password\n  password: hashed,",
        "secret_file = /etc/shop/secrets/production/db1",
        "- name: DB_HOST\n  value: postgres",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db",
        '"auth": "required"',
        "src/app.ts:5432:10:error:unused",
        "if line == '-----BEGIN PRIVATE KEY-----':\n    return True",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_a_key_names_its_value():
    assert mask_json({"auth": [{"password": "hunter22"}], "n": 1}) == {
        "auth": [{"password": "[masked]"}],
        "n": 1,
    }


def test_a_pair_names_its_value():
    pairs = [{"name": "DB_PASSWORD", "value": "hunter22"}, {"name": "DB_HOST", "value": "hunter22"}]
    assert [pair["value"] for pair in mask_json(pairs)] == ["[masked]", "hunter22"]


def test_a_key_that_is_itself_a_secret_is_masked():
    assert mask_json({KEY: 1, f"token {KEY}": "valid"}) == {"[masked]": 1, "token [masked]": "valid"}


@given(st.text(), st.integers(10, 60))
def test_no_excerpt_holds_part_of_a_key_or_a_control_code(prefix, limit):
    quoted = excerpt(f"{prefix} \x1b[31m {KEY}", limit)
    assert ("ghp_a" in quoted, "\x1b" in quoted, len(quoted) <= limit) == (False, False, True)
