import pytest

from gitthreads.secrets import find_secrets, mask, secrets_in_file
from tests.support.secret_table import HARMLESS, SECRETS, TOKENS
from tests.support.secrets import aws_key, database_url, private_key

WHOLE = {**TOKENS, "private key": private_key()}


@pytest.mark.parametrize("around", ["{}", "use `{}`.", 'TOKEN="{}"', "one\n{}\ntwo", "密钥{}是"])
def test_a_secret_is_masked_and_nothing_else(around):
    masked = {name: mask(around.format(secret)) for name, secret in WHOLE.items()}
    assert masked == dict.fromkeys(WHOLE, around.format("[secret]"))


@pytest.mark.parametrize("name", SECRETS)
def test_no_part_of_a_secret_is_left(name):
    text, secret = SECRETS[name]
    masked = mask(text)
    assert secret[:6] not in masked and secret[-6:] not in masked
    assert mask(masked) == masked


@pytest.mark.parametrize("password", ["hunter2", "password", "p@ss:w0rd", "a%2Fb", "x9#k"])
def test_only_the_password_of_a_url_is_masked(password):
    assert mask(database_url(password)) == database_url("[secret]")


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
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
