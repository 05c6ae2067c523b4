import pytest

from gitthreads.secrets import find_secrets, mask, secrets_in_file
from tests.support.secrets import aws_key, database_url, github_token, noise, private_key

SECRETS = {
    "github": github_token(),
    "fine-grained": f"github_pat_{noise(22)}_{noise(59)}",
    "gitlab": f"glpat-{noise(20)}",
    "aws": aws_key(),
    "google": f"AIza{noise(35)}",
    "slack": f"xoxb-{noise(12, '123456789')}-{noise(24)}",
    "stripe": f"sk_live_{noise(24)}",
    "anthropic": f"sk-ant-api03-{noise(93)}",
    "openai": f"sk-proj-{noise(64)}",
    "npm": f"npm_{noise(36)}",
    "web token": f"eyJ{noise(17)}.eyJ{noise(40)}.{noise(43)}",
    "private key": private_key(),
}


@pytest.mark.parametrize("name", SECRETS)
@pytest.mark.parametrize("around", ["{}", "use `{}`.", 'TOKEN="{}"', "one\n{}\ntwo", "密钥{}是"])
def test_a_secret_is_masked_and_nothing_else(name, around):
    assert mask(around.format(SECRETS[name])) == around.format("[secret]")


@pytest.mark.parametrize("password", ["hunter2", "password", "p@ss:w0rd", "a%2Fb", "x9#k"])
def test_only_the_password_of_a_url_is_masked(password):
    assert mask(database_url(password)) == database_url("[secret]")


@pytest.mark.parametrize(
    "text",
    [
        *(database_url(name) for name in ("$PASSWORD", "${PW}", "<password>", "***", "REDACTED")),
        database_url("postgres", "postgres", "localhost"),
        "ghp_ tokens start so, as in ghp_" + "x" * 36,
        "git@github.com:owner/name.git and ssh://git@host:22/name",
        "https://example.org:8080/@scope/name?by=a@example.org",
        "commit " + noise(40, "0123456789abcdef"),
        "the task-" + noise(44) + " ended",
        "-----BEGIN RSA PRIVATE" + " KEY----- is how the file starts",
    ],
)
def test_a_placeholder_or_look_alike_is_no_secret(text):
    assert find_secrets(text) == []


def test_a_secret_is_found_behind_the_escapes_of_json():
    assert secrets_in_file(f'{{\n"content": "key:\\n{aws_key()}"}}') == [
        (2, aws_key(), "an AWS key")
    ]


def test_real_files_raise_no_alarm(shared):
    files = [path for path in (shared / "corpus").rglob("*") if path.is_file()]
    texts = {path: path.read_text(errors="replace") for path in files}
    assert len(texts) > 20
    assert [p for p, text in texts.items() if find_secrets(text) or secrets_in_file(text)] == []
