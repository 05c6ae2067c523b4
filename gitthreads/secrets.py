"""Recognising well-known shapes of credentials in text. Every pattern takes linear time."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

MASK = "[secret]"
# What `redact` leaves: a bare word, which means nothing in markdown, YAML, JSON or a URL.
REDACTED = "REDACTED"
secrets_allowed = ContextVar("secrets_allowed", default=False)

_GITLAB = (
    "glpat- gloas- gldt- glrt- glrtr- glcbt- glptt- glft- glimt- glagent- glwt- glsoat- glffct-"
)
_IS = r"[\\\"'`]{0,2}[ :=]{1,20}[\\\"'`]{0,2}"
# (name, clues, pattern). A pattern is compiled only for text with one of its clues, since hooks
# mask all that they print. Its `secret` group, or else the whole match, is what is masked.
_SHAPES = (
    (
        "a GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_",
        r"gh[pousr]_(?:[A-Za-z0-9]{30,}|\d+_eyJ[\w.-]+)",
    ),
    ("a GitHub token", "github_pat_", r"github_pat_[A-Za-z0-9]{20,}_\w{30,}"),
    ("a GitLab token", _GITLAB, rf"(?:{_GITLAB.replace(' ', '|')})[\w-]{{20,}}(?:\.[\w-]+)*"),
    ("a GitLab token", "GR1348941", r"GR1348941[\w-]{20,}"),
    ("an AWS key", "AKIA ASIA", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("an AWS key", "ABSK bedrock-api-key-", r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9/+]{100,}=*"),
    (
        "an AWS secret key",
        "_access_key _ACCESS_KEY AccessKey _session_token _SESSION_TOKEN SessionToken",
        rf"(?i:secret_?access_?key|session_?token){_IS}(?P<secret>[A-Za-z0-9/+]{{40,}}=*)",
    ),
    (
        "an Azure key",
        "AccountKey= AccessKey=",
        r"(?:Account|SharedAccess)Key=(?P<secret>[A-Za-z0-9/+]{40,}=*)",
    ),
    ("an Azure key", "JQQJ9", r"[A-Za-z0-9]{52}JQQJ9[A-Za-z0-9]{27,}=*"),
    ("an Azure client secret", "Q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,34}"),
    ("a Google API key", "AIza AQ.Ab", r"(?:AIza|AQ\.Ab)[\w-]{35,}"),
    ("a Google OAuth secret", "GOCSPX-", r"GOCSPX-[\w-]{28,}"),
    ("a Google OAuth token", "ya29. 1//0", r"(?:ya29\.(?:\w\.)?|1//0)[\w-]{40,}"),
    (
        "a Slack token",
        "xox xapp- xwfp-",
        r"(?:xoxe\.)?(?:xox[abceprs]|xapp|xwfp)-\d+-[A-Za-z0-9-]{10,}|xoxd-[\w%/+]{40,}=*",
    ),
    (
        "a Slack webhook",
        "hooks.slack.com/",
        r"hooks\.slack\.com/[a-z]+/[TE]\w+/(?:\w+/){1,2}(?P<secret>[A-Za-z0-9]{20,})",
    ),
    (
        "a Stripe key",
        "k_live_ k_test_ sk_org_ whsec_",
        r"(?:[sr]k_live|sk_org(?:_live)?|whsec)_[A-Za-z0-9]{20,}|[sr]k_test_[A-Za-z0-9]{90,}",
    ),
    ("an Anthropic key", "sk-ant-", r"sk-ant-[a-z]+[0-9]{2}-[\w-]{30,}"),
    (
        "an OpenAI key",
        "sk-",
        r"sk-(?:(?:proj|svcacct|service|admin|None)-[\w-]{40,}|[A-Za-z0-9]{40,})",
    ),
    ("an npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    ("an npm token", "_authToken=", r"_authToken=\"?(?P<secret>[\w/+-]{30,}=*)"),
    ("a PyPI token", "pypi-AgE", r"pypi-AgE[\w-]{50,}"),
    (
        "a Hugging Face token",
        "hf_ api_org_",
        r"(?:hf|api_org)_[A-Za-z0-9]{34,}|hf_(?:oauth|jwt)_[\w-]{30,}(?:\.[\w-]+)*",
    ),
    ("a SendGrid key", "SG.", r"SG\.[\w-]{22}\.[\w-]{43}"),
    # The second choice only skips a run that would be searched again from each `eyJ` in it.
    (
        "a signed web token",
        ".eyJ",
        r"(?P<secret>eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,})|eyJ[\w-]+",
    ),
    (
        "a password in a URL",
        "assword= ASSWORD= passwd= pass= pwd= Pwd=",
        r"[?&;](?:(?i:(?:\w{0,20}_|ssl)?pass(?:word|wd)?)|[Pp]wd)=(?P<secret>[^\s&;\"'`\\]*[^\s&;\"'`\\.,])",
    ),
    (
        "a token in a URL",
        "token= secret= key= Key= sig=",
        r"[?&;](?:(?:access|auth|api|private|refresh)_token|token|(?:client_)?secret|api[_-]?[kK]ey|sig)="
        r"(?P<secret>(?=[\w%/+.~-]{0,40}\d)[\w%/+.~-]{19,}[\w%]=*)",
    ),
)
# Finding one character is many times faster than finding a word, and rules out a group of clues.
_CLUES_BY_CHARACTER: dict[str, list[str]] = {}
for _clue in ("://", "PRIVATE KEY", "Private-Lines", *" ".join(one[1] for one in _SHAPES).split()):
    _rarest = next((char for char in "_=/JQGA-x." if char in _clue), _clue[0])
    _CLUES_BY_CHARACTER.setdefault(_rarest, []).append(_clue)

# These end in a letter or digit and still part two words: `\n`, `%20`, a colour code.
_ESCAPE = r"(?:\\(?:[a-z]|[0-7]{1,3}|x\w\w|u\w{4})|%(?:25)?[0-9A-Fa-f]{2}|\[[0-9;?]*[A-Za-z]|=3D)\Z"
_TEMPLATE = (
    r"\$[\w:.]+|[$#%@\\~!&*]?[<{\[(«].*[>}\])»]|.*[$#]\{\w.*\}.*|\$[{(].*|%\(?\w*\)?[sv]|'.*'|:[a-z_]+"
    r"|(%|@|__|\$)[\w.]+\1|[*.…•xX_#?-]+|[A-Z_]*(?:PASSWORD|PASS|PWD?|TOKEN|SECRET|KEY)"
)
# Filler, and a part of each example that a vendor's manual or emulator gives everyone.
_EXAMPLE = (
    "REDACTED|redacted|EXAMPLE|[xX]{12}|0{16}|16C7e42F292c|1B4a2e778383|Eby8vdM02xNO|C2y6yDjf5/R"
    "|DaGmWKa4JsXZ|pdFZKVeTuE8s|ngeVfQFYQlKU|eyJzdWIiOiIxMjM0NTY3ODkw"
)
_WORDS = r"(?:(?:[a-z]{1,15}\d{0,4}|[A-Z]{1,15}|\d{1,8})(?:[-_.]|\Z)){4,}"
_PASSWORD_ABROAD = (
    "passwort|kennwort|mot.?de.?passe|mdp|contrasena|clave|senha|wachtwoord|haslo|heslo|parola"
    "|salasana|losenord|passord|adgangskode|sifre|jelszo|lozinka|kata.?sandi|mat.?khau"
)
_PASSWORD = "pass(?:word|wd)?|pwd?|secret|token|api.?key"
_LOCAL_HOST = r"[^.]*|127\.0\.0\.1|host\.docker\.internal|(?:.*\.)?example(?:\.\w+)?"
_WHOLE_HOST = r"@[\w-]+(?:\.[\w-]*[a-z]{2}|\.\d+\.|:\d|/\w*\?)"
_LONGEST_KEY = 20_000


def find_secrets(text: str) -> list[tuple[int, int, str]]:
    """(start, end, what it looks like) for each secret, in order and without overlaps."""
    if not has_clue(text):
        return []
    apart: list[tuple[int, int, str]] = []
    for start, end, name in sorted([*_tokens(text), *_url_passwords(text), *_private_keys(text)]):
        if apart and start < apart[-1][1]:
            start, before, name = apart.pop()
            end = max(end, before)
        apart.append((start, end, name))
    return apart


def secrets_in_file(text: str) -> list[tuple[int, str, str]]:
    """(line, secret, what it looks like) for each secret in markdown, JSON or YAML."""
    plain = re.sub(r'\\[nrt"]', " ", re.sub(r"\\([/_*])", r"\1", text))
    return [
        (plain.count("\n", 0, start) + 1, " ".join(plain[start:end].split()), name)
        for start, end, name in find_secrets(plain)
    ]


def mask(text: str) -> str:
    """The text with its secrets replaced. `printable` and `one_line` do this for all output."""
    if not (found := find_secrets(text)):
        return text
    starts, ends, _ = zip(*found, strict=True)
    return MASK.join(text[a:b] for a, b in zip((0, *ends), (*starts, None), strict=True))


def mask_data(value: Any, each: Callable[[str], str] = mask) -> Any:
    """Data for JSON, with every text in it masked."""
    if isinstance(value, dict):
        return {mask_data(key, each): mask_data(inner, each) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [mask_data(inner, each) for inner in value]
    return each(value) if isinstance(value, str) else value


def has_clue(text: str) -> bool:
    """False if the text surely has no secret."""
    for character, clues in _CLUES_BY_CHARACTER.items():
        if character in text:
            for clue in clues:  # `any` is several times slower, and a listing masks every title
                if clue in text:
                    return True
    return False


def _tokens(text: str) -> Iterator[tuple[int, int, str]]:
    for name, clues, pattern in _SHAPES:
        if not any(map(text.__contains__, clues.split())):
            continue
        for match in re.finditer(pattern, text, re.ASCII):
            start, end = match.span("secret" if match.re.groupindex else 0)
            if start < 0:
                continue
            secret, before = text[start:end], text[max(0, start - 24) : start]
            is_in_word = re.search(r"[A-Za-z0-9]\Z", before) and not re.search(_ESCAPE, before)
            if is_in_word and "GitHub" not in name:  # whose prefixes end no word
                continue
            if not (
                _is_stand_in(secret, is_local=True)
                if "password" in name
                else re.search(_EXAMPLE, secret) or re.fullmatch(_WORDS, secret)
            ):
                yield start, end, name


def _url_passwords(text: str) -> Iterator[tuple[int, int, str]]:
    """People paste passwords unescaped, so one may hold `/`, `?` or `@`."""
    address = r"://([^\s:/?#\[\"`]{0,200}+):((?:(?!://)[^\s\"`]){1,400})"
    for match in re.finditer(address, text) if "@" in text and "://" in text else ():
        user, rest = match.groups()
        # The host is the first that looks like one in full, or else the last.
        hosts = list(re.finditer(r"(?<=[^/])@([\w\[<{$%#][^@/?:,;)]*+)(?!@|:\w*@)", rest))
        host = next((one for one in hosts if re.match(_WHOLE_HOST, rest[one.start() :])), None)
        if not hosts or user.startswith("git@") or (len(user) == 1 and rest[0] in "/\\"):
            continue
        host = host or hosts[-1]
        password = rest[: host.start()]
        port, *path = re.split(r"[/?,;\]]|(?<=\d)[#)]", password, maxsplit=1)
        is_port = path and re.fullmatch(rf"{_TEMPLATE}|\d{{2,5}}|(?i:\w*port)", port)
        is_local = re.fullmatch(_LOCAL_HOST, host[1]) or re.match("(?i)(?:my|db)?_?user", user)
        if is_port or re.fullmatch(r"sha\d+", host[1]) or (is_local and password == user):
            continue
        if not _is_stand_in(password, is_local=bool(is_local)):
            yield match.start(2), match.start(2) + len(password), "a password in a URL"


def _is_stand_in(password: str, *, is_local: bool) -> bool:
    """Whether it is a template's variable, a word for "password", or a local service's default."""
    words = rf"{_PASSWORD_ABROAD}|(?:your|my|the|db|some)[\w-]{{0,20}}(?:{_PASSWORD})(?:.?here)?"
    words += rf"|{_PASSWORD}|test|example|change.?(?:me|it)|postgres|root|guest" * is_local
    return bool(
        re.fullmatch(rf"{_TEMPLATE}|(?i:{words})", password[:200])
        or re.search(_EXAMPLE, password)
        or (not password.isascii() and not re.search(r"[!-,./0-9:-@]", password))
    )


def _private_keys(text: str) -> Iterator[tuple[int, int, str]]:
    """Whatever is around its lines: headers, quotation marks, line numbers, a log's times."""
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return
    edge = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
    edges = list(re.finditer(edge, text))
    for first, last in zip(edges, [*edges[1:], None], strict=False):
        end = first.end()
        limit = min(last.start() if last else len(text), end + _LONGEST_KEY)
        for run in re.compile(r"[A-Za-z0-9/+]{20,}=*").finditer(text, end, limit):
            gap = text[end : run.start()]
            if first[1] == "END" or len(gap) > (500 if end == first.end() else 160):
                break
            is_random = all(re.search(kind, run[0]) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
            is_long = len(run[0]) >= 40 or not re.search(r"[a-z]{2}", gap)
            if is_long and (is_random or not gap.strip()) and not re.search(_EXAMPLE, run[0]):
                end = run.end()
        if end > first.end():
            is_closed = last and last[1] == "END" and last.start() == limit
            yield first.start(), last.end() if last and is_closed else end, "a private key"


@contextmanager
def allow_secrets() -> Iterator[None]:
    """Inside this block, text that looks like a secret is stored with no warning or refusal."""
    token = secrets_allowed.set(True)
    try:
        yield
    finally:
        secrets_allowed.reset(token)
