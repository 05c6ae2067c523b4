"""Asking the mock GitHub directly, for tests of what is done with its answers.

Starting gh takes 100 ms, and a review round calls it dozens of times. tests/github checks that this
answers as gh does. Other gh commands, and gitthreads in a process of its own, use the real gh.
"""

import json
import os
import subprocess
from types import SimpleNamespace

import pytest

from tests.support.github_server import read_request

_URL = 'query RepositoryInfo { repository(owner: "o", name: "r") { url } }'


@pytest.fixture
def quick_gh(github, monkeypatch):
    def run(command, *, cwd, input, **options):
        match command:
            case ["gh", "api", "--include", "--hostname", host, endpoint, *_]:
                status, output = _api(github, host, endpoint, input)
            case ["gh", "repo", "view", "--json=url", "--jq=.url"] if _is_plain_clone(github, cwd):
                request = read_request("api.github.com", "/graphql", json.dumps({"query": _URL}))
                found = github.answer(request).body["data"]["repository"]
                status, output = 0, found["url"].encode() + b"\n"
            case _:
                return subprocess.run(command, cwd=cwd, input=input, **options)
        return subprocess.CompletedProcess(command, status, output, b"")

    stand_in = SimpleNamespace(**vars(subprocess) | {"run": run})
    monkeypatch.setattr("gitthreads.github.process.subprocess", stand_in)


def _api(github, host, endpoint, body):
    assert host == "github.com", "use the real gh for another host"
    response = github.answer(read_request("api.github.com", f"/{endpoint}", body))
    data, headers = response.encoded()
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    has_errors = isinstance(response.body, dict) and response.body.get("errors")
    failed = response.status >= 300 or bool(has_errors)
    return int(failed), f"HTTP/1.0 {response.status}\n{lines}\r\n".encode() + data


def _is_plain_clone(github, folder):
    """Whether gh has only one remote to choose from, and nothing to make it fail."""
    if github.intercepts("RepositoryInfo") or "GH_REPO" in os.environ:
        return False
    remotes = subprocess.run(["git", "remote", "-v"], cwd=folder, capture_output=True, text=True)
    return set(remotes.stdout.split()[1::3]) == {"git@github.com:o/r.git"}
