"""Recognising well-known shapes of credentials in text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MASK = "[secret]"
secrets_allowed = ContextVar("secrets_allowed", default=False)
_START = r"(?<![A-Za-z0-9])"
_URL = r"://(?P<user>[^\s:/@]{0,200}):(?P<secret>[^\s/?\"`]{1,200})@(?P<host>[\w.\[<$\x80-\U0010ffff-]+)"
_KEY_LINE = r"PRIVATE KEY(?: BLOCK)?-----"
# (name, clues, pattern). A pattern is compiled only for text with one of its clues, since hooks
# mask all that they print. Its `secret` group, or else the whole match, is what is masked.
_SHAPES = (
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("a GitHub token", "github_pat_", r"github_pat_[A-Za-z0-9]{20,}_[A-Za-z0-9_]{30,}"),
    ("a GitLab token", "glpat-", r"glpat-[\w-]{20,}(?:\.[\w-]+)*"),
    ("an AWS key", "AKIA ASIA", _START + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    (
        "an AWS secret key",
        "secret_access_key SECRET_ACCESS_KEY SecretAccessKey secretAccessKey",
        r"(?i:secret_?access_?key)[\"'`]?[ :=]+[\"'`]?(?P<secret>[A-Za-z0-9/+]{40,})",
    ),
    ("an Azure storage key", "AccountKey=", r"AccountKey=(?P<secret>[A-Za-z0-9/+]{80,}=*)"),
    ("a Google API key", "AIza", _START + r"AIza[\w-]{35,}"),
    ("a Slack token", "xox", _START + r"xox[abeprs]-[0-9]+-[A-Za-z0-9-]{10,}"),
    (
        "a Slack webhook",
        "hooks.slack.com/",
        r"hooks\.slack\.com/services/T\w+/B\w+/(?P<secret>[A-Za-z0-9]{20,})",
    ),
    ("a Stripe key", "k_live_", _START + r"[sr]k_live_[A-Za-z0-9]{20,}"),
    ("an Anthropic key", "sk-ant-", _START + r"sk-ant-[a-z]+[0-9]{2}-[\w-]{30,}"),
    ("an OpenAI key", "sk-proj- sk-svcacct- sk-admin-", r"sk-(?:proj|svcacct|admin)-[\w-]{40,}"),
    ("an OpenAI key", "sk-", _START + r"sk-[A-Za-z0-9]{40,}"),
    ("an npm token", "npm_", _START + r"npm_[A-Za-z0-9]{36,}"),
    ("a PyPI token", "pypi-AgE", r"pypi-AgE[\w-]{50,}"),
    ("a Hugging Face token", "hf_", _START + r"hf_[A-Za-z0-9]{34,}"),
    ("a SendGrid key", "SG.", _START + r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("a signed web token", ".eyJ", r"(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}"),
    (
        "a private key",
        "-----BEGIN",
        rf"-----BEGIN [A-Z ]{{0,20}}{_KEY_LINE}(?:\s|\\n|[\w-]+: \S+)*+[A-Za-z0-9/+]{{20}}"
        rf"(?:(?s:.{{0,13000}}?)-----END [A-Z ]{{0,20}}{_KEY_LINE}"
        r"|[A-Za-z0-9/+=]*(?:\s+[A-Za-z0-9/+=]{20,})*)",
    ),
    ("a password in a URL", "@", _URL),
)
# Finding one character is many times faster than finding a word, and rules out a group of clues.
_CLUES_BY_CHARACTER: dict[str, list[str]] = {}
for _clue in " ".join(clues for _, clues, _ in _SHAPES).split():
    _rarest = next((char for char in "_=/JGA-x" if char in _clue), _clue[0])
    _CLUES_BY_CHARACTER.setdefault(_rarest, []).append(_clue)
_PLACEHOLDER = (
    r"(?i)\$\w+|\$[{(].*|[<{\[].*[>}\]]|%\(?\w*\)?s|%\w+%|[*.…•x]+|redacted|.*[_-]x{12,}|A.IAx+"
    r"|(?:your|my)[_-]?pass\w*|(?-i:[A-Z_]*(?:PASSWORD|PASS|TOKEN|SECRET))"
)
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "db")
_DEFAULT_PASSWORDS = ("password", "pass", "secret", "test")


def find_secrets(text: str) -> list[tuple[int, int, str]]:
    """(start, end, what it looks like) for each secret, in order and without overlaps."""
    if not _has_clue(text):
        return []
    found = sorted(
        (*match.span("secret" if match.re.groupindex else 0), name)
        for name, clues, pattern in _SHAPES
        if any(clue in text for clue in clues.split())
        for match in re.finditer(pattern, text, re.ASCII)
        if not _is_placeholder(match)
    )
    apart: list[tuple[int, int, str]] = []
    for start, end, name in found:
        if apart and start < apart[-1][1]:
            start, before, name = apart.pop()
            end = max(end, before)
        apart.append((start, end, name))
    return apart


def secrets_in_file(text: str) -> list[tuple[int, str, str]]:
    """(line, secret, what it looks like) for each secret in text that may be JSON or YAML."""
    plain = re.sub(r'\\[nrt"]', " ", text.replace("\\/", "/"))
    return [
        (plain.count("\n", 0, start) + 1, " ".join(plain[start:end].split()), name)
        for start, end, name in find_secrets(plain)
    ]


def mask(text: str, replacement: str = MASK) -> str:
    """The text with its secrets replaced. Mask before cutting text short."""
    for start, end, _ in reversed(find_secrets(text)):
        text = text[:start] + replacement + text[end:]
    return text


def _has_clue(text: str) -> bool:
    for character, clues in _CLUES_BY_CHARACTER.items():
        if character in text:
            for clue in clues:  # `any` is several times slower, and a listing masks every title
                if clue in text:
                    return True
    return False


def _is_placeholder(match: re.Match[str]) -> bool:
    parts = match.groupdict()
    secret = parts.get("secret", match[0])
    if parts.get("host") in _LOCAL_HOSTS and secret in (parts["user"], *_DEFAULT_PASSWORDS):
        return True
    return re.fullmatch(_PLACEHOLDER, secret) is not None


@contextmanager
def allow_secrets() -> Iterator[None]:
    """Inside this block, text that looks like a secret is stored with no warning or refusal."""
    token = secrets_allowed.set(True)
    try:
        yield
    finally:
        secrets_allowed.reset(token)
