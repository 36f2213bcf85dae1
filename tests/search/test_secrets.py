import json
from itertools import product

import pytest

from tests.search.samples import BEGIN, BODY, END, KEY, MIXED
from toolrig.http.auth.tokens import TOKEN_PREFIX
from toolrig.text.secrets import MARKER, find_secrets, redact

TOKENS = [
    *(("github_token", f"gh{kind}_{MIXED[:36]}") for kind in "pousr"),
    ("github_token", "github" + "_pat_" + MIXED[:82]),
    ("gitlab_token", "gl" + "pat-" + MIXED[:20]),
    ("aws_access_key", "AK" + "IA" + MIXED[:16].upper()),
    ("anthropic_key", "sk-" + "ant-api03-" + MIXED),
    ("openai_key", "sk-" + "proj-" + MIXED),
    ("openai_key", "sk-" + "a" * 48),
    ("stripe_key", "sk_" + "live_" + MIXED[:24]),
    ("slack_token", "xo" + "xb-1234567890-" + MIXED[:24]),
    ("google_api_key", "AI" + "za" + MIXED[:35]),
    ("npm_token", "np" + "m_" + MIXED[:36]),
    ("pypi_token", "py" + "pi-AgE" + MIXED),
    ("huggingface_token", "h" + "f_" + MIXED[:34]),
    ("toolrig_token", TOKEN_PREFIX + "-_" + MIXED[:40] + "-"),
    ("jwt", ".".join(["ey" + "J" + MIXED[:20], "ey" + "J" + MIXED[:30], MIXED[:43]])),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS)
@pytest.mark.parametrize("around", ["{}", "é = '{}'\r\n", '"one\\n{}"', "?a%3D{}&b", 'token = "{}"'])
def test_a_token_is_found_and_only_it_is_replaced(kind, token, around):
    text = around.format(token)
    assert [(secret.type, text[secret.start : secret.end]) for secret in find_secrets(text)] == [(kind, token)]
    assert redact(text) == around.format(MARKER)


@pytest.mark.parametrize(
    ("kind", "around", "value"),
    [
        ("aws_secret_key", "AWS_SECRET_ACCESS_KEY={}", MIXED[:40]),
        ("url_password", "postgres://app:{}@db/main", MIXED[:12]),
        ("slack_webhook", "https://hooks.slack.com/services/T01234567/B01234567/{}", MIXED[:24]),
        ("generic_assignment", 'DB_PASSWORD = "{}"', MIXED[:20]),
        ("generic_assignment", '"apiKey": "{}",', MIXED[:32]),
        ("generic_assignment", "api_key: '{}'", MIXED[:32]),
    ],
)
def test_a_value_is_known_by_what_stands_before_it(kind, around, value):
    assert [secret.type for secret in find_secrets(around.format(value))] == [kind]
    assert redact(around.format(value)) == around.format(MARKER)


@pytest.mark.parametrize("name", ["password", "TOKEN", "apiKey", "SECRET_KEY", "access_key"])
def test_each_way_of_assigning_is_known(name):
    for closing, space, sign, quote in product(("", "'", '"'), ("", " \t "), ("=", ":", ":=", "=>"), "'\""):
        around = f"{name}{closing}{space}{sign}{space}{quote}{{}}{quote}"
        assert redact(around.format(MIXED[:20])) == around.format(MARKER)


@pytest.mark.parametrize("user", ["", "a.b%40c+d-e_f"])
def test_a_password_in_a_url_is_found_after_any_user(user):
    assert redact(f"redis://{user}:{MIXED[:12]}@db") == f"redis://{user}:{MARKER}@db"


@pytest.mark.parametrize(
    "text",
    [
        "task-runner-configuration-for-the-2nd-nightly-build",
        "trig_on_the_rising_edge_of_the_2nd_channel_clock",
        "sk-learn-compatible-estimators-and-their-friends",
        'password = os.environ["DATABASE_PASSWORD"]',
        'token = "your-t0k3n-goes-here-1a2b"',
        'usdToken = "0x1f9A40bC52d3E8a7715c0D64e9B2f3a481C6d705"',
        '<assemblyIdentity publicKeyToken="30ad4fe6b2a6aeed" />',
        f'NEXT_PUBLIC_API_KEY = "{MIXED[:32]}"',
        f'apiKey: "pk_live_{MIXED[:24]}"',
        f'accessToken = "pk.{MIXED[:40]}"',
        f'cache_key = "{MIXED[:32]}"',
        "postgres://user:password@localhost:5432/db",
        "postgres://user:${PASSWORD_1}@localhost/db",
        f'if line == "{BEGIN}":\n    read_until("{END}")\n',
        "\n".join(["-----BEGIN CERTIFICATE-----", *BODY, "-----END CERTIFICATE-----"]),
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("name", "value"),
    [("token", "0x" + "1a2b" * 16), ("password", "0x" + "1a2b" * 10), ("public_site_token", MIXED[:20])],
)
def test_what_only_resembles_a_public_constant_is_hidden(name, value):
    assert redact(f'{name} = "{value}"') == f'{name} = "{MARKER}"'


@pytest.mark.parametrize("line", ["{}\n", "{}\r\n", "    {}\n", '  "{}\\n" +\n', "# {}\n"])
def test_a_private_key_keeps_its_lines(line):
    hidden = [BEGIN, *[MARKER] * len(BODY), END]
    assert redact("".join(map(line.format, KEY))) == "".join(map(line.format, hidden))


def test_a_private_key_in_json():
    assert json.loads(redact(json.dumps("\n".join(KEY)))) == f"{BEGIN}\n{MARKER}\n{END}"


def test_an_encrypted_private_key():
    head = [BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00FF", ""]
    assert redact("\n".join([*head, *BODY, END])).split("\n") == [*head, *[MARKER] * len(BODY), END]


@pytest.mark.parametrize("cut", range(1, len(KEY)))
def test_either_end_of_a_private_key_is_enough(cut):
    for excerpt in (KEY[:cut], KEY[cut:]):
        assert redact("\n".join(excerpt)).split("\n") == [MARKER if line in BODY else line for line in excerpt]


@pytest.mark.parametrize("piece", ["eyJ", "eyJ-", "sk-", "://a:", BEGIN, END + "\n", 'token="', "gh", "xoxb-"])
def test_repeated_clues_do_not_take_quadratic_time(piece):
    """A quadratic pattern would run for hours here, far past the suite's time limit."""
    text = piece * (500_000 // len(piece))
    assert redact(text) == text
