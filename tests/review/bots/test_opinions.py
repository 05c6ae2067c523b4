"""Many more orders of events than gh has time for: the client calls the mock in this process."""

import hashlib
import itertools
import json
import re

import pytest
from hypothesis import given, settings, strategies as st

from gitthreads.config.agents_toml import SettingsFile
from gitthreads.github.client import GitHub, Project
from gitthreads.review.reviewers import declared_in
from gitthreads.review.verdict import observe
from tests.support.github import MockGitHub, bot, person
from tests.support.github_server import read_request, schema
from tests.support.review_bots import (
    ACTORS,
    Bugbot,
    Claude,
    CodeRabbit,
    Codex,
    Copilot,
    DescribingGreptile,
    Greptile,
)


class Scene(GitHub):
    def __init__(self, folder, kind, more_settings=""):
        super().__init__(str(folder), Project("github.com", "o", "r"))
        self.mock, self.heads = MockGitHub(folder), []
        self.push()
        self.pull = self.mock.add_pull(7, headRefOid=lambda: self.heads[-1])
        self.actor = kind(self.mock, self.pull)
        text = f'[reviewers]\nbots = ["{kind.login}"]\n{more_settings}'
        self.reviewers = declared_in([SettingsFile(text.encode(), "agents.toml")])

    def push(self):
        self.heads.append(hashlib.sha1(bytes([len(self.heads)])).hexdigest())
        event = {"id": len(self.heads), "ref": "refs/heads/feature", "after": self.heads[-1]}
        self.mock.activity.setdefault("o/r", []).append(event | {"timestamp": self.mock.now()})

    def ask(self):
        if trigger := self.reviewers.trigger(self.actor.login):
            self.mock.comment(self.pull, person("worker"), trigger)

    def verdict(self):
        return observe(self, 7, self.reviewers)

    def _call(self, endpoint, body=None):
        request = read_request("", f"/{endpoint}", body and json.dumps(body))
        return self.mock._carry_out(request).body, {}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    schema()
    folder = tmp_path_factory.mktemp("scene")
    return lambda *arguments: Scene(folder, *arguments)


EVENTS = st.sampled_from(["push", "ask", "approve", "object", "refuse", 0, 0, 0, 1, 1])


@pytest.mark.parametrize("kind", ACTORS)
@settings(max_examples=25, deadline=None)
@given(events=st.lists(EVENTS, min_size=6, max_size=16))
def test_clean_is_only_ever_said_of_a_head_that_passed(scene, kind, events):
    """A number lets one of the reviews under way make its next post."""
    now, reviews, passed = scene(kind), [], set()

    def reviewing(head, outcome):
        yield from now.actor.start(head)
        if outcome == "approve":
            passed.add(head)
        yield from getattr(now.actor, outcome)(head)

    for event in ["approve", *events]:
        if event in ("push", "ask"):
            getattr(now, event)()
        elif isinstance(event, str):
            reviews.append(reviewing(now.heads[-1], event))
        elif not reviews:
            continue  # nothing has changed since the last verdict
        elif next(review := reviews[event % len(reviews)], "done") == "done":
            reviews.remove(review)
        if now.heads[-1] not in passed:
            assert now.verdict().state != "clean"


@pytest.mark.parametrize("has_summary", [True, False])
def test_no_order_of_a_push_a_late_plus_one_and_an_edit_is_clean(scene, has_summary):
    for order in itertools.permutations(["push", "+1", "completed", "running", "ask"]):
        now = scene(Codex)
        now.ask()
        steps = {"push": now.push, "+1": now.actor.plus_one, "ask": now.ask}
        for event in order:
            if event in steps:
                steps[event]()
            elif has_summary and event == "completed":
                now.actor.table(now.heads[0], "**Completed**")
            elif has_summary:
                now.actor.do("start")
        assert now.verdict().state == "pending", order


@pytest.mark.parametrize("kind", ACTORS)
def test_a_refusal_counts_for_its_own_head_and_until_a_pass(scene, kind):
    now = scene(kind)
    now.actor.do("approve")
    now.push()
    now.actor.do("start")
    now.actor.do("refuse")
    verdict = now.verdict()
    assert verdict.exit_code == 16 and re.search("(?i)limit|quota", verdict.reason)
    now.actor.do("approve")
    assert now.verdict().state == "clean"
    now.actor.do("refuse")
    now.push()
    assert now.verdict().state == "pending"


@pytest.mark.parametrize("kind", ACTORS)
def test_what_is_not_recognised_is_shown_and_never_clean(scene, kind):
    now = scene(kind)
    now.actor.comment("<!-- v9 -->\n**Ship** it, \x1b[31mperhaps")
    verdict = now.verdict()
    assert verdict.state == "pending" and "Ship it" in verdict.reason
    assert "\x1b" not in verdict.reason
    now.actor.do("approve")
    assert now.verdict().state == "clean"
    now.actor.review(now.heads[-1], "On second thoughts")
    verdict = now.verdict()
    assert verdict.state == "findings" and "On second thoughts" in verdict.reason


@pytest.mark.parametrize(
    ("kind", "body", "expected"),
    [
        (Copilot, "It generated no new comments.\n\nSuppressed comments (2)", "findings"),
        (Copilot, "<!-- ccr-overview-v2 -->\n### 🟢 Approval recommended\n", "clean"),
        (Copilot, "### 🟢 Approval recommended\n<b>Previously missed (1)</b>", "findings"),
        (Copilot, "### 🟢 Approval recommended\n<strong>2 open findings</strong>", "findings"),
        (Copilot, "### 🔵 Needs a closer look\n\n**Findings:** None", "findings"),
        (Copilot, "## Pull request overview\nIt warns when Copilot was unable to run.", "clean"),
        (CodeRabbit, "Actionable comments posted: 0\nNitpick comments (2)", "findings"),
        (Codex, "Some ideas.\n\n**Reviewed commit:** `0123456789`", "pending"),
    ],
)
def test_a_review_without_threads(scene, kind, body, expected):
    now = scene(kind)
    now.actor.review(now.heads[-1], body)
    assert now.verdict().state == expected


REPLY = "<!-- This is an auto-generated reply by CodeRabbit -->\n<summary>{}</summary>\n\n{}"
FAILURE = "<!-- This is an auto-generated comment: failure by coderabbit.ai -->\n> ## Review failed"
STATE = (
    '<!-- codex-review-state:v1 {{"code_review":{{"commit_sha":"HEAD","has_any_findings":{},'
    '"status":"completed"}},"security_review":{{"has_any_findings":{}}}}} -->\n'
    "| 📝 **Code Review** | ✅ **Completed** | `HEAD` | New commits |"
)
SCORE = "<h2>Confidence Score: 4/5</h2>\n{}\n<sub>Last reviewed commit: HEAD</sub>"


@pytest.mark.parametrize(
    ("kind", "body", "expected"),
    [
        (Codex, STATE.format("false", "null"), "clean"),
        (Codex, STATE.format("true", "null"), "pending"),
        (Codex, STATE.format("false", "true"), "pending"),
        (Codex, "| 📝 **Code Review** | ⚠️ **Failed** | `HEAD` | New commits |", "failed"),
        (
            CodeRabbit,
            REPLY.format("Action not completed", "Review rate limited.\n> Already reviewed"),
            "failed",
        ),
        (CodeRabbit, REPLY.format("Action failed", "Review failed."), "failed"),
        (CodeRabbit, REPLY.format("Action not completed", "Already reviewed it."), "pending"),
        (CodeRabbit, f"{FAILURE}\n> It could not post.", "failed"),
        (CodeRabbit, f"{FAILURE}\n> The head commit changed meanwhile.", "pending"),
        (Bugbot, "<!-- BUGBOT_FREE_TIER_DISABLED_UPSELL -->\nBugbot is not enabled here", "failed"),
        (Bugbot, "<!-- BUGBOT_TOO_LARGE_TO_REVIEW -->\nSplit it.", "failed"),
        (Greptile, SCORE.format(""), "clean"),
        (Greptile, SCORE.format("### Issue 1\napp.py:3"), "findings"),
        (Greptile, SCORE.format("<!-- greptile_failed_comments -->"), "findings"),
        (Greptile, "Greptile encountered an error, sorry.", "failed"),
        (Greptile, "Your trial has ended.", "failed"),
    ],
)
def test_a_comment(scene, kind, body, expected):
    now = scene(kind)
    now.actor.comment(body.replace("HEAD", now.heads[-1]))
    assert now.verdict().state == expected


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("Code review not repeated — earlier findings still open", "", "findings"),
        ("Code review skipped — no new changes", "<!-- bughunter-severity: {} -->", "pending"),
        ("Two things", "| `<!-- bughunter-severity: {} -->.py` | A file's name |", "pending"),
    ],
)
def test_claudes_check_without_a_verdict_of_its_own(scene, title, text, expected):
    now = scene(Claude)
    now.actor.report(now.heads[-1], "NEUTRAL", title=title, text=text)
    assert now.verdict().state == expected


@pytest.mark.parametrize(("action", "expected"), [("approve", "failed"), ("object", "findings")])
def test_a_description_that_someone_else_edited_is_never_a_pass(scene, action, expected):
    now = scene(DescribingGreptile)
    now.actor.do(action)
    now.pull |= {"editor": person("worker"), "lastEditedAt": now.mock.now()}
    verdict = now.verdict()
    assert verdict.state == expected
    assert ("someone else edited" in verdict.reason) == (action == "approve")


def test_an_open_thread_on_this_head_outranks_any_words(scene):
    now = scene(Copilot)
    now.actor.do("object")
    now.actor.do("approve")
    assert now.verdict().state == "findings"
    now.pull["reviewThreads"][0]["isResolved"] = True
    assert now.verdict().state == "clean"


def test_an_edited_summary_does_not_withdraw_findings(scene):
    now = scene(CodeRabbit)
    now.actor.review(now.heads[-1], "Outside diff range comments (1)")
    now.actor.do("approve")
    assert now.verdict().state == "findings"


def test_greptiles_plus_one_and_a_workflow_named_like_a_check_prove_nothing(scene):
    now = scene(Greptile)
    now.actor.plus_one()
    assert now.verdict().state == "pending"
    now = scene(Claude)
    now.mock.check(now.pull, Claude.check, "NEUTRAL", title="Code review found no issues")
    assert now.verdict().state == "pending"


class Lint(Codex):
    login = "lint"


def test_a_reply_is_no_review_from_an_unknown_bot_either(scene):
    now = scene(Lint)
    thread = now.mock.add_thread(now.pull, bot("lint"))
    now.mock.review(now.pull, bot("lint"), "APPROVED")
    now.actor.reply(thread)
    assert now.verdict().state == "clean"


def test_a_bot_that_agents_toml_describes(scene):
    signals = "running = '^Linting'\nclean = '^Spotless'\nfindings = 'faults'\nfailed = 'credit'"
    now = scene(Lint, f"[reviewers.signals.lint]\n{signals}")
    for body, expected in (
        ("Linting", "pending"),
        ("No credit left", "failed"),
        (f"Spotless at {now.heads[0][:8]}", "clean"),
        ("2 faults", "findings"),
    ):
        now.actor.summarise(body)
        assert now.verdict().state == expected
    now.push()
    now.actor.summarise("Spotless")
    now.actor.plus_one()
    assert now.verdict().reason == 'lint named no commit in "Spotless"'
