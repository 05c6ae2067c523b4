"""A stateful mock GitHub that the real gh talks to, and can get no further than.

Import the `github` fixture into a conftest.py. Pull requests, issues and the rest are dicts whose
keys are the schema's field names, so a test adds what it needs:

    pull = github.add_pull(7, reviewDecision="APPROVED")
    pull["commits"] = [{"commit": {"statusCheckRollup": {"state": "SUCCESS"}}}]
    github.add_issue(8, state="CLOSED")
    github.fail("Threads", rate_limit(), times=1)
"""

import contextlib
import itertools
import os
import subprocess
import tempfile
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.support import github_rest as rest
from tests.support.github_server import BadQuery, Missing, Response, Server, execute, schema

NO_COMMIT = "0" * 40


def bot(login):
    return {"__typename": "Bot", "login": login}


def person(login):
    return {"__typename": "User", "login": login}


def rate_limit(seconds=1, kind="RATE_LIMITED"):
    """GraphQL's primary limit, which comes inside an HTTP 200."""
    return Response(
        {"errors": [{"type": kind, "message": "API rate limit exceeded"}]},
        headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time() + seconds)},
    )


def bad_gateway():
    return Response(b"<html>Bad gateway</html>", 502, {"Content-Type": "text/html"})


class MockGitHub:
    """The repository `o/r`. Every event happens a second after the one before."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.remotes = self.folder / "remotes"  # the bare repositories, and a log of pushes
        self.remotes.mkdir(exist_ok=True)
        (self.remotes / "pushes").touch()
        self.host = "github.com"
        self.viewer = person("worker")
        self.requests = []
        self.faults = []  # bad queries, and mistakes of the mock itself
        self.pulls, self.issues, self.nodes, self.activity = {}, {}, {}, {}
        self.checks = {}  # by commit
        self.suites = []
        self.has_pending_review = False
        self._interceptors = []
        self._serial = itertools.count(1)
        self._pushes_seen = 0
        self._lock = threading.RLock()
        self.repository = {
            "name": "r",
            "owner": person("o"),
            "nameWithOwner": "o/r",
            "url": lambda: f"https://{self.host}/o/r",
            "defaultBranchRef": {"name": "main"},
            "object": lambda oid=None, **_: oid and self._commit(oid),
            "pullRequest": lambda number: _find(self.pulls, number, "a PullRequest"),
            "issue": lambda number: _find(self.issues, number, "an Issue"),
            "issueOrPullRequest": lambda number: _find(self.pulls | self.issues, number, "an item"),
            "pullRequests": lambda states=None, **_: [
                pull for pull in self.pulls.values() if not states or pull["state"] in states
            ],
        }
        self.repositories = {"o/r": self.repository}
        self.root = {
            "viewer": lambda: self.viewer,
            "repository": lambda owner, name, **_: _find(
                self.repositories, f"{owner}/{name}".lower(), "a Repository"
            ),
            "node": lambda id: _find(self.nodes, id, "a node"),
            "addComment": self._add_comment,
            "addPullRequestReviewThreadReply": self._add_reply,
            "resolveReviewThread": self._resolve_thread,
        }

    # What people and bots do

    def add_pull(self, number, branch="feature", source="o/r", **fields):
        """Its head follows `branch` in the bare repository `source`, where there is one."""
        pull = self._node("PullRequest", "PR", number=number, title=f"Change {number}")
        pull |= {
            "url": lambda: f"https://{self.host}/o/r/pull/{number}",
            "state": "OPEN",
            "merged": lambda: pull["state"] == "MERGED",
            "isDraft": False,
            "createdAt": self.now(),
            "mergeable": "MERGEABLE",
            "body": "",
            "commits": lambda **_: [{"commit": self._commit(self._head(pull))}],
            "timelineItems": [],
            "baseRefName": "main",
            "headRefName": branch,
            "headRefOid": lambda: self.tip(branch, source),
            "headRepository": {"nameWithOwner": source, "defaultBranchRef": {"name": "main"}},
            **{name: [] for name in ("reviewThreads", "reviews", "comments", "reactions")},
            **fields,
        }
        self.pulls[number] = pull
        return pull

    def add_issue(self, number, **fields):
        self.issues[number] = self._node("Issue", "I", number=number, **{"state": "OPEN"} | fields)
        return self.issues[number]

    def add_thread(self, pull, author, body="Look at this.", **fields):
        thread = self._node("PullRequestReviewThread", "PRRT", comments=[])
        head = self._head(pull)
        thread |= {"isResolved": False, "isOutdated": False, "path": "app.py", "line": 1, **fields}
        self.reply(thread, author, body)["originalCommit"] = {"oid": head}
        pull["reviewThreads"].append(thread)
        return thread

    def reply(self, thread, author, body):
        comment = self._said("PullRequestReviewComment", "PRRC", author, body)
        comment |= {"state": "SUBMITTED", "replyTo": next(iter(thread["comments"]), None)}
        thread["comments"].append(comment)
        return comment

    def edit(self, comment, body):
        comment |= {"body": body, "updatedAt": self.now()}

    def check(self, pull, name, conclusion, app="github-actions", run=None, **fields):
        """A check run on the head, still going if it has no conclusion."""
        check = self._node("CheckRun", "CR", name=name, conclusion=conclusion, startedAt=self.now())
        check["status"] = "COMPLETED" if conclusion else "IN_PROGRESS"
        check["completedAt"] = conclusion and self.now()
        check |= {"checkSuite": {"app": {"slug": app}, "workflowRun": run}, **fields}
        self.checks.setdefault(self._head(pull), []).append(check)

    def status(self, pull, context, state, creator=None, **fields):
        status = self._node("StatusContext", "SC", context=context, state=state, creator=creator)
        status |= {"createdAt": self.now(), **fields}
        self.checks.setdefault(self._head(pull), []).append(status)

    def comment(self, pull, author, body):
        pull["comments"].append(self._said("IssueComment", "IC", author, body))
        return pull["comments"][-1]

    def review(self, pull, author, state, commit=None, body="", comments=()):
        review = self._said("PullRequestReview", "PRR", author, body)
        review |= {"state": state, "commit": {"oid": commit or pull["headRefOid"]()}}
        review["comments"] = list(comments)
        pull["reviews"].append(review)
        return review

    def react(self, pull, author, content="+1"):
        user = author and {
            "login": author["login"] + "[bot]" * (author["__typename"] == "Bot"),
            "type": author["__typename"],
        }
        reaction = {"created_at": self.now(), "id": next(self._serial), "content": content}
        pull["reactions"].append(reaction | {"user": user})
        return pull["reactions"][-1]

    def now(self):
        self._notice_pushes()
        return self._tick()

    # Git

    def host_repository(self, repo, name="o/r", remote="origin"):
        """Give `repo` a remote with a GitHub address, which leads to a bare repository here."""
        bare = self.bare(name)
        repo.git("init", "--quiet", "--bare", "--template=", bare)
        (bare / "hooks").mkdir()
        hook = bare / "hooks" / "post-receive"
        hook.write_text(f"#!/bin/sh\nsed 's|^|{name} |' >> ../../pushes\n")
        hook.chmod(0o755)
        repo.git("remote", "add", remote, f"git@{self.host}:{name}.git")
        repo.git("push", "--quiet", remote, "main")
        return bare

    def bare(self, name="o/r"):
        return self.remotes / f"{name}.git"

    def tip(self, branch, name="o/r"):
        if not self.bare(name).is_dir():
            return "a" * 40
        with contextlib.suppress(OSError):
            return (self.bare(name) / "refs/heads" / branch).read_text().strip()
        command = ["git", "-C", self.bare(name), "rev-parse", "--verify", "--quiet", branch]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or NO_COMMIT

    # Failures

    def intercept(self, name, handler, times=None, skip=0):
        """Answer requests called `name` (None for all) with `handler(request, answer)`.

        `answer()` carries the request out, and returns the true `Response`.
        """
        calls = itertools.count(-skip)

        def applies():
            call = next(calls)
            return call >= 0 and (times is None or call < times)

        self._interceptors.append((name, applies, handler))

    def fail(self, name, response, **when):
        self.intercept(name, lambda request, answer: response, **when)

    def refuse_graphql(self):
        """As the proxy of Claude Code on the web does."""
        refusal = Response({"message": "This GraphQL query is not enabled for this session"}, 403)
        self.intercept(None, lambda request, answer: refusal if request.query else answer())

    def intercepts(self, name):
        return any(wanted in (None, name) for wanted, *_ in self._interceptors)

    def mend(self):
        self._interceptors.clear()

    def count(self, name):
        return sum(request.name == name for request in self.requests)

    # Serving

    def environment(self):
        """The variables that confine gh, and git's ssh, to this mock."""
        return {
            "GH_CONFIG_DIR": str(self.folder),
            "GH_TOKEN": "dummy",
            "GH_REPO": "o/r",
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_NO_EXTENSION_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "0",
            "DO_NOT_TRACK": "1",
            "GOGC": "off",  # collecting garbage is a quarter of gh's start-up
            "GIT_ALLOW_PROTOCOL": "file:ssh",
            "GIT_SSH_COMMAND": f"sh '{self.folder}/ssh'",
            "GIT_SSH_VARIANT": "simple",
            "GITTHREADS_GITHUB_PAUSE": "0",
        }

    @contextlib.contextmanager
    def serving(self):
        schema()  # slow the first time, which must not count against a call's time-out
        socket = self.folder / "socket"
        (self.folder / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {socket}\n')
        (self.folder / "ssh").write_text(f"cd '{self.remotes}' && exec git shell -c \"$2\"\n")
        with Server(socket, self.answer) as server:
            threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
            try:
                yield self
            finally:
                server.shutdown()

    def answer(self, request):
        self.requests.append(request)
        try:
            for name, applies, handler in self._interceptors:
                if name in (None, request.name) and applies():
                    return handler(request, lambda: self._carry_out(request))
            return self._carry_out(request)
        except Exception as error:
            self.faults.append(f"{request.name}: {error!r}")
            return Response({"errors": [{"message": str(error)}]})

    def _carry_out(self, request):
        with self._lock:
            self._notice_pushes()
            return execute(request, self.root) if request.query else self._rest(request)

    def _rest(self, request):
        asked, key = request.variables, None
        match request.path.removeprefix("/api/v3").split("/")[1:]:
            case ["repos", "o", "r", "pulls" | "issues" as kind, number]:
                item = (self.pulls if kind == "pulls" else self.pulls | self.issues).get(
                    int(number)
                )
                if item is None:
                    return Response({"message": "Not Found"}, 404)
                return Response(
                    rest.pull(item, self._head(item)) if kind == "pulls" else rest.issue(item)
                )
            case ["repos", "o", "r", "branches", _]:
                return Response(rest.branch(*self.pulls.values()))
            case ["repos", "o", "r", "rules", "branches", _]:
                return Response(rest.rules(*self.pulls.values()))
            case ["repos", "o", "r", "pulls", number, "reviews"]:
                items, cursor = rest.reviews(self.pulls[int(number)]), "page"
            case ["repos", "o", "r", "commits", commit, "check-runs" | "status" as kind]:
                key, cursor = "statuses" if kind == "status" else "check_runs", "page"
                items = getattr(rest, key)(self.checks.get(commit, []))
            case ["repos", "o", "r", "actions", "runs"]:
                key, cursor = "workflow_runs", "page"
                items = rest.workflow_runs(self.checks.get(asked["head_sha"], []), self.suites)
            case ["repos", "o", "r", "issues", number, "reactions"]:
                items, cursor = self.pulls[int(number)]["reactions"], "page"
                items = [one for one in items if asked.get("content") in (None, one["content"])]
            case ["repos", "o", "r", "pulls", number, "requested_reviewers"]:
                return self._request_review(self.pulls[int(number)], asked["reviewers"])
            case ["repos", owner, name, "activity"]:
                items, cursor = self.activity.get(f"{owner}/{name}", []), "after"
                items = [one for one in items if asked.get("ref") in (None, one["ref"])]
                items = items if asked.get("direction") == "asc" else items[::-1]
            case _:
                raise BadQuery(f"no such route: {request.path}")
        size, page = min(100, int(asked.get("per_page", 30))), int(asked.get(cursor, 1))
        response = Response(items[(page - 1) * size : page * size])
        if key:
            response.body = {"total_count": len(items), key: response.body}
        if page * size < len(items):
            following = urlencode(asked | {cursor: page + 1})
            url = f"https://{request.host}{request.path}?{following}"
            response.headers["Link"] = f'<{url}>; rel="next"'
        return response

    def _request_review(self, pull, logins):
        if logins != ["copilot-pull-request-reviewer[bot]"]:
            return Response({"message": "Only a collaborator can be asked to review"}, 422)
        event = self._node("ReviewRequestedEvent", "RRE", createdAt=self.now())
        event["requestedReviewer"] = bot("copilot-pull-request-reviewer")
        pull["timelineItems"].append(event)
        return Response({"number": pull["number"], "requested_reviewers": []}, 201)

    def _head(self, pull):
        return pull["headRefOid"]() if callable(pull["headRefOid"]) else pull["headRefOid"]

    def _commit(self, oid):
        checks = self.checks.get(oid)
        commit = {"__typename": "Commit", "oid": oid, "checkSuites": self.suites}
        return commit | {"statusCheckRollup": checks and {"contexts": checks}}

    def _notice_pushes(self):
        with self._lock:
            pushes = (self.remotes / "pushes").read_text().splitlines()
            for push in pushes[self._pushes_seen :]:
                name, before, after, ref = push.split()
                kind = "branch_creation" if before == NO_COMMIT else "push"
                event = {"id": next(self._serial), "ref": ref, "before": before, "after": after}
                event |= {"timestamp": self._tick(), "activity_type": kind, "actor": None}
                self.activity.setdefault(name, []).append(event)
            self._pushes_seen = len(pushes)

    def _tick(self):
        moment = datetime(2026, 6, 1, tzinfo=UTC) + timedelta(seconds=next(self._serial))
        return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

    def _node(self, kind, prefix, **fields):
        node = {"__typename": kind, "id": f"{prefix}_kw{next(self._serial)}", **fields}
        self.nodes[node["id"]] = node
        return node

    def _said(self, kind, prefix, author, body):
        node = self._node(kind, prefix, author=author, body=body, createdAt=self.now())
        node["updatedAt"] = node["createdAt"]
        node["url"] = f"https://{self.host}/o/r/comments/{node['id']}"
        node["viewerDidAuthor"] = lambda: author == self.viewer
        return node

    def _add_comment(self, input):
        pull = _find(self.nodes, input["subjectId"], "a node")
        return {"commentEdge": {"node": self.comment(pull, self.viewer, input["body"])}}

    def _add_reply(self, input):
        thread = _find(self.nodes, input["pullRequestReviewThreadId"], "a node")
        comment = self.reply(thread, self.viewer, input["body"])
        if self.has_pending_review:
            comment["state"] = "PENDING"
        return {"comment": comment}

    def _resolve_thread(self, input):
        thread = _find(self.nodes, input["threadId"], "a node")
        thread["isResolved"] = True
        return {"thread": thread}


def _find(known, key, what):
    if key not in known:
        raise Missing(f"Could not resolve to {what} with the name or number {key}.")
    return known[key]


@pytest.fixture
def github(home, monkeypatch):
    """The mock, with gh pointed at it. A query that the schema rejects fails the test."""
    # A socket's path is limited to about 100 bytes, which pytest's folders can exceed.
    with (
        tempfile.TemporaryDirectory(prefix="gh", dir="/tmp") as folder,
        MockGitHub(os.path.realpath(folder)).serving() as mock,
    ):
        for name, value in mock.environment().items():
            monkeypatch.setenv(name, value)
        yield mock
    assert not mock.faults
