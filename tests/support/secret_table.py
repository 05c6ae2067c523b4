"""Model-labelled texts of both sorts, for the tests and scripts/score-secrets.

Every credential is invented or a vendor's published example, and is put together at run time.
"""

import base64
import json
import string

from tests.support.secrets import aws_key, github_token, noise, private_key

_DIGITS, _HEX = "123456789", "0123456789abcdef"
_URL = "{}:/" + "/{}"


def _web_token(subject):
    parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": subject, "name": "John Doe"})
    encoded = (base64.urlsafe_b64encode(json.dumps(p, separators=",:").encode()) for p in parts)
    return ".".join([*(part.decode().rstrip("=") for part in encoded), noise(43)])


TOKENS = {
    "github": github_token(),
    "github fine-grained": f"github_pat_{noise(22)}_{noise(59)}",
    "github installation": f"ghs_{noise(6, _DIGITS)}_{_web_token('app')}",
    **{
        f"gitlab {kind}": f"gl{kind}-{noise(length)}"
        for kind, length in {"pat": 20, "dt": 20, "rt": 20, "oas": 64, "agent": 50}.items()
    },
    "gitlab trigger": f"glptt-{noise(40, _HEX)}",
    "aws": aws_key(),
    "aws bedrock": f"ABSK{noise(128)}",
    "azure devops": f"{noise(52)}JQQJ99{noise(18)}AZDO{noise(4)}",
    "azure client": f"{noise(3)}8Q~{noise(34)}",
    "google": f"AIza{noise(35)}",
    "google client": f"GOCSPX-{noise(28)}",
    "google access": f"ya29.{noise(120)}",
    "google refresh": f"1//0{noise(99)}",
    "slack bot": f"xoxb-{noise(12, _DIGITS)}-{noise(13, _DIGITS)}-{noise(24)}",
    "slack app": f"xapp-1-A{noise(10).upper()}-{noise(13, _DIGITS)}-{noise(64, _HEX)}",
    "slack rotating": f"xoxe.xoxp-1-{noise(164)}",
    "stripe": f"sk_live_{noise(24)}",
    "stripe webhook": f"whsec_{noise(32)}",
    "anthropic": f"sk-ant-api03-{noise(93)}AA",
    "anthropic oauth": f"sk-ant-oat01-{noise(93)}AA",
    "openai": f"sk-proj-{noise(74)}T3Blbk" + f"FJ{noise(74, seed=1)}",
    "npm": f"npm_{noise(36)}",
    "pypi": f"pypi-AgEIcHlwaS5vcmc{noise(90)}",
    "hugging face": f"hf_{noise(34, string.ascii_letters)}",
    "sendgrid": f"SG.{noise(22)}.{noise(43)}",
    "web token": _web_token("ada"),
}


def _keys():
    lines = private_key().split("\n")
    first, *rest = lines
    spellings = {
        "plain": lines,
        "quoted": [f"> {line}" for line in lines],
        "numbered": [f"{number:6}\t{line}" for number, line in enumerate(lines, 1)],
        "in a diff": [f"+{line}" for line in lines],
        "removed in a diff": [f"-{line}" for line in lines],
        "in a log": [f"2026-01-02T03:04:05Z deploy[7]: {line}" for line in lines],
        "in source": [f'    "{line}\\n" +' for line in lines],
        "in JSON": ["\\n".join(lines)],
        "with headers": [first, "Version: GnuPG v2", "Comment: the deploy key", "", *rest],
        "cut short": [f"# {line}" for line in lines[:-1]],
    }
    return {f"key {name}": ("\n".join(one), lines[3]) for name, one in spellings.items()}


def _in_urls():
    word, long = noise(10), noise(43)
    addresses = {
        "plain": ("app:{}@db.corp.net/app", word),
        "with a slash": ("app:{}@db.corp.net/app", f"Vq8/{word}"),
        "with an at": ("app:{}@db.corp.net/app", f"p@{word}"),
        "with both": ("app:{}@db:5432/app", f"p@ss/{word}"),
        "with a question mark": ("app:{}@db.corp.net", f"a?{word}"),
        "with no user": (":{}@cache:6379", word),
        "after an email": ("ops@corp.net:{}@mail.corp.net:587", word),
        "in a query": ("db.corp.net/app?user=app&password={}&ssl=true", word),
        "in properties": ("db.corp.net;user=sa;Password={};", word),
        "as a token": ("api.corp.net/v1?access_token={}", long),
        "as a signature": ("corp.blob.core.windows.net/a?sv=2022-11-02&sig={}", f"{long}%3D"),
    }
    return {
        f"url {name}": (_URL.format("postgres", address.format(secret)), secret)
        for name, (address, secret) in addresses.items()
    }


_BEFORE = ("\\n", "\\t", "\x1b[1;31m", "\\u001b[0m", "\\033[32m", "%20", "%3D", "\\x20")
# Each text, and the part of it that must not be shown.
SECRETS = {
    **{name: (f"use {token} here", token) for name, token in TOKENS.items()},
    **{f"after {one!a}": (f"key{one}{TOKENS['npm']}", TOKENS["npm"]) for one in _BEFORE},
    "aws secret": (f"aws_secret_access_key = {noise(40)}", noise(40)),
    "azure storage": (f"AccountName=a;AccountKey={noise(86)}==", noise(86)),
    "slack webhook": (
        f"https://hooks.slack.com/services/T{'1A' * 4}/B{'2B' * 5}/{noise(24)}",
        noise(24),
    ),
    **_keys(),
    **_in_urls(),
}

_STAND_INS = (
    *("$PASSWORD", "${PW}", "${PW:-dev}", "$(pass)", "#{db_pass}", "{{pw}}", "{0}", "<password>"),
    *("<%=pw%>", "%(pw)s", "%s", "%DB_PW%", "@db.pw@", "__PW__", "\\(pw)", "$env:PW", "'+pw+'"),
    *("***", "REDACTED", "[secret]", "your_password_here", "DB_PASSWORD"),
    *("密码", "пароль", "パスワード", "contraseña", "Passwort", "mot_de_passe", "senha"),
)
_ADDRESSES = (
    "user:password@db.example.com/app",
    "guest:guest@rabbitmq:5672",
    "postgres:postgres@localhost/app",
    "用户名:密码@主机/库",
    "app:${PW}@db/app?by=a@corp.net",
    "db/app?password=${PW}",
    f"node:20-alpine@sha256:{noise(64, _HEX)}",
    "git@host:22/name",
    "git@github.com:owner/name.git@v1.2",
    "example.org:8080/@scope/name?by=a@example.org",
    "localhost:$PORT/users/ada@corp.net",
    "[::1]:80/users/ada@corp.net",
    "C:/Users/ada@corp.net/notes",
)
HARMLESS = [
    *(_URL.format("postgres", f"app:{one}@db.corp.net/app") for one in _STAND_INS),
    *(_URL.format("x", one) for one in _ADDRESSES),
    "[[flask-admin-upgrade-breaks-the-login-page-for-staff-accounts]]",
    "[[sk-admin-upgrade-breaks-the-login-page-for-staff-accounts]]",
    "the task-" + noise(44) + " ended",
    "commit " + noise(40, _HEX),
    "ghp_ tokens start so, as in ghp_" + "x" * 36,
    "glpat-" + "your-own-token-goes-here",
    "-----BEGIN RSA PRIVATE" + f" KEY----- is how the file starts, since {noise(40, _HEX)}",
    "-----BEGIN PRIVATE" + " KEY-----\n...\n-----END PRIVATE" + " KEY-----",
    "AKIA" + "IOSFODNN7" + "EXAMPLE",
    "aws_secret_access_key = " + "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCY" + "EXAMPLEKEY",
    "gho_" + "16C7e42F292c" + "6912E7710c838347Ae178B4a",
    "https://hooks.slack.com/services/" + "T00000000/B00000000/" + "X" * 24,
    _web_token("1234567890"),
]
