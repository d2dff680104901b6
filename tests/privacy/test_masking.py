import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ait.privacy.masking import find, mask

BASE62 = string.ascii_letters + string.digits


def noise(length, alphabet=BASE62, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


# Assembled here, so that no scanner takes this file for a leak.
KEYS = {
    "Anthropic key": "sk-ant-api03-" + noise(90),
    "OpenAI key": "sk-proj-" + noise(100),
    "API key": "sk-or-v1-" + noise(64, "0123456789abcdef"),
    "AWS key": "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "GitHub token": "ghp_" + noise(36),
    "GitLab token": "glpat-" + noise(20),
    "Google key": "AIza" + noise(35),
    "Slack token": "xoxb-2847193058-" + noise(24),
    "Stripe key": "sk_live_" + noise(24),
    "npm token": "npm_" + noise(36),
    "PyPI token": "pypi-AgEI" + noise(70),
    "Hugging Face token": "hf_" + noise(34),
    "SendGrid key": f"SG.{noise(22)}.{noise(43)}",
    "Telegram token": "5839201746:AA" + noise(33),
    "webhook": "hooks.slack.com/services/T0A1/B0A2/" + noise(24),
    "JSON web token": f"eyJ{noise(20)}.eyJ{noise(40)}.{noise(43)}",
}
ROWS = [noise(64, seed=seed) for seed in range(5)] + ["dGFpbA=="]
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize(("kind", "key"), KEYS.items())
@pytest.mark.parametrize("frame", ["{}", "use {} now", '+x = "{}"', "a\\n{}", "?q=a%20{}&b", "`{}`"])
def test_key_formats(kind, key, frame):
    assert key[-12:] not in mask(frame.format(key))
    assert [secret.kind for secret in find(frame.format(key))] == [kind]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join([BEGIN, *ROWS, END]),
        "\\n".join([BEGIN, *ROWS, END]),
        "\n+".join([BEGIN, "Proc-Type: 4,ENCRYPTED", "", *ROWS, END]),
        "\n".join(f"deploy/notes.txt:{number}: {row}" for number, row in enumerate([BEGIN, *ROWS, END])),
        "\n".join([BEGIN, *ROWS]),
        "\n".join([*ROWS, END]),
    ],
    ids=["whole", "json", "diff", "grep", "no end", "no start"],
)
def test_private_keys(text):
    masked = mask(f"before\n{text}\nand after that")
    assert not any(row in masked for row in ROWS)
    assert masked.startswith("before")
    assert masked.endswith("and after that")


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("postgres://app:{}@db:5432/shop", "p@ss:w0rd"),
        ("redis://:{}@cache", "swordfish"),
        ("DB_PASSWORD={}", "swordfish"),
        ("export API_KEY={}; run", "my_secret_key"),
        ("DB_PASS={} ./run", "a1b2,c;d(e"),
        ('password = "{}"', "correct horse battery staple"),
        ('password = "{}"', 'say\\"what'),
        ('secret: str = "{}"', "super_secret_value"),
        ('{{"clientSecret": "{}", "a": 1}}', "f" * 900),
        ('{{\\"password\\": \\"{}\\"}}', "swordfish"),
        ("config[\"api_key\"] = '{}'", "abcdef"),
        ('apiKey := "{}"', "0f9e8d7c"),
        ("db:\n  password: {}\n  port: 1", "swordfish"),
        ("  POSTGRES_PASSWORD: {}", "Sword.fish9"),
        ("spring.datasource.password={}", "swordfish"),
        ("- name: DB_PASSWORD\n  value: {}", "hunter22"),
        ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"),
        ("Server=db;Password={};Port=1", "swordfish"),
        ("https://x.test/a?access_token={}&page=2", "0f9e8d7c6b5a"),
        ("//registry.test/:_authToken={}", "0f9e8d7c-6b5a-4321"),
        ('token = "{}"', "0f9e8d7c6b5a"),
        ("Authorization: Basic {}", "dXNlcjpwYXNz"),
        ("curl -H 'X: Bearer {}'", "0f9e8d7c6b5a4"),
        ("curl -s -u admin:{} https://x.test", "swordfish"),
        ("mysql -u root -p{} shop", "swordfish"),
        ("tool --password {} --verbose", "hunter22"),
        ("tool --api-key={}", "swordfish"),
        ("<password>{}</password>", "swordfish"),
        ('setenv("DB_PASSWORD", "{}")', "hunter22"),
        ("İ the password is {} by the way", "hunter22"),
        ("ALTER USER a WITH PASSWORD '{}';", "swordfish"),
        ("a stray {} in prose", noise(40)),
    ],
    ids=lambda value: value[:30],
)
def test_only_the_secret_is_masked(frame, secret):
    before, after = frame.format("\0").split("\0")
    masked = mask(frame.format(secret))
    assert masked.removeprefix(before).removesuffix(after).removeprefix("[masked ").removesuffix("]") in (
        "credential", "password", "URL password", "authorization", "bearer token", "random text",
    )  # fmt: skip
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "code",
    [
        "password = request.form['password']",
        "connect(user=user, password=password, token=args.token)",
        "    password=new_password,",
        "api_key = os.environ.get('OPENAI_API_KEY')",
        "const apiKey = process.env.API_KEY;",
        "secret = base64.b64decode(blob)",
        "def login(password: str, token: Optional[str] = None):",
        "  password: string;",
        "if password == other_password:",
        'if char.isalpha():\n    token = "identifier"',
        "max_tokens = 4096",
        'TOKEN_URL = "https://example.com/oauth2/token"',
        'password_file = "secrets1.txt"',
        'API_KEY_HEADER = "x-api-key"',
        'PASSWORD = "password"',
        '"password": "Enter your password"',
        "DB_PASSWORD=${DB_PASSWORD}",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "postgres://app:${PASSWORD}@db/shop",
        "http://localhost:8080/users/@me",
        "git@example.com:team/shop.git",
        "--- PASS: TestCheckout2024/empty_cart (0.01s)",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 550e8400-e29b-41d4-a716-446655440000",
        f'"integrity": "sha512-{noise(86)}=="',
        "func TestRun_IntegrationSyncOverSSHShimV2(t *testing.T)",
        "task-management-dashboard-component sk-learn-compatible-estimator",
        f'if text.startswith("{BEGIN}"):\n    return parse(text)\nfooter = "{END}"',
    ],
)
def test_ordinary_code_is_left_alone(code):
    assert mask(code) == code


def test_the_values_of_secret_looking_variables_are_masked_anywhere(monkeypatch, tmp_path):
    values = {"SHOP_API_KEY": "plain-words-here", "PGPASSWORD": "$ecret pw", "PWD": "/project", "EDITOR": "neovim9"}
    for name, value in (values | {"DB_PASSWORD": "postgres", "SSH_KEY": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    kept = f"/project neovim9 postgres {tmp_path}"
    assert mask(f"plain-words-here, $ecret pw, {kept}") == f"[masked secret], [masked secret], {kept}"


@pytest.mark.parametrize("text", ["AKIA" + "IOSFODNN7EXAMPLE", 'password = "hunter2"', "ghp_" + "x" * 36, noise(40)])
def test_examples_and_guesses_are_masked_but_not_reported(text):
    assert mask(text) != text
    assert find(text) == []


@pytest.mark.parametrize("frame", ['key = "{}"', 'signature: "{}"', "the key is {}"])
def test_a_random_value_beside_an_everyday_word_is_masked_but_not_reported(frame):
    text = frame.format(noise(32, "0123456789abcdef"))
    assert mask(text) == frame.format("[masked random text]")
    assert find(text) == []


FILLER = st.lists(
    st.sampled_from(["key", "=", '"', "\\", "sk-", "://", "@", "\n", " ", BEGIN, END]) | st.text(max_size=5)
)


@given(FILLER, st.sampled_from(list(KEYS.values())), FILLER)
def test_a_key_is_masked_whatever_surrounds_it(before, key, after):
    assert key[-12:] not in mask(f"{''.join(before)} {key} {''.join(after)}")


@given(FILLER)
def test_findings_are_ordered_and_inside_the_text(pieces):
    text = KEYS["AWS key"].join(pieces)
    edges = [0, *(edge for secret in find(text) for edge in (secret.start, secret.end)), len(text)]
    assert edges == sorted(edges)


_FRAGMENTS = [
    *KEYS.values(),
    *[
        "password",
        "API_KEY",
        "token",
        "Bearer ",
        "Cookie: a=",
        "curl -u a:",
        "mysql ",
        " -p",
        "://a:",
        "@db",
        "=",
        ": ",
    ],
    *[" ", "\n", '"', "hunter2abc9", "x" * 190, "[masked ", "]", "[masked password]", "[masked GitHub token]"],
]


@given(st.lists(st.sampled_from(_FRAGMENTS)).map("".join), st.sets(st.sampled_from(["secret", "masked", "d] hun"])))
def test_masking_masked_text_changes_nothing(text, known):
    once = mask(text, known)
    assert mask(once, known) == once


def test_a_marker_is_no_secret_and_names_none():
    text = "Use [masked password] release2024 and [masked secret]."
    assert mask(text, ["secret"]) == text


def test_a_secret_cannot_hide_in_a_forged_marker():
    assert mask("[masked blue-whale]", ["blue-whale"]) == "[masked [masked secret]]"
