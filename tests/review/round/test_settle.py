"""One round: its order, its refusals, and running it again."""

import os
import signal
import time
from types import SimpleNamespace

import pytest

from gitthreads.review.round import settle
from tests.support.github import bad_gateway, person, rate_limit
from tests.support.github_review import LEDGER, refused, replies
from tests.support.github_server import Response
from tests.support.review_bots import Codex

RULES = {"off-by-one": "Check both ends of every range."}


def answer(thread, disposition, reason="It is meant"):
    return {"id": thread["id"], "disposition": disposition, "reason": reason}


def test_each_disposition(review):
    threads = fixed, addressed, declined, unclear, skipped = [review.finding() for _ in range(5)]
    plan = [
        review.fixed(fixed),
        review.fixed(addressed, "typo", disposition="addressed", commit=review.head),
        answer(declined, "declined"),
        answer(unclear, "unclear", "Which list?"),
        answer(skipped, "skip", "asks for the deploy key"),
    ]
    preview = review.settle(*plan, dry_run=True)
    assert not review.writes() and not (review.repo.path / LEDGER).parent.exists()
    done = review.settle(*plan)
    assert (preview.threads, preview.remaining) == (done.threads, done.remaining)
    assert done.remaining.bots == 2 and done.recorded == [fixed["id"], addressed["id"]]
    assert [thread["isResolved"] for thread in threads] == [True, True, True, False, False]
    assert [replies(thread) for thread in threads] == [
        [f"Addressed in {plan[0]['commit'][:7]}: Stop at the last item"],
        [f"Addressed in {plan[1]['commit'][:7]}: Stop at the last item"],
        ["Declined: It is meant"],
        ["Need clarification: Which list?"],
        [],
    ]
    assert review.loop.end().reported == ["app.py:1: asks for the deploy key"]


def test_a_person_who_resembles_a_bot_is_never_resolved(review):
    review.declare('bots = ["claude[bot]", "chatgpt-codex-connector"]')
    authors = [person("claude"), person("chatgpt-codex-connector-2"), None]
    threads = [review.finding(author=author) for author in authors]
    refused(2, "not a listed bot's", review.settle, answer(threads[0], "declined"))
    done = review.settle(*map(review.fixed, threads))
    assert all(thread["id"] in review.pushed_ledger() for thread in threads)
    assert "Resolve" not in review.writes()
    assert (done.remaining, done.due) == ((0, 2, 1), ["off-by-one"])


def test_an_empty_list_of_bots_switches_resolving_off(review):
    review.declare("bots = []")
    review.settle(review.fixed(review.finding()))
    assert review.writes() == ["Reply"]


def test_the_whole_plan_is_checked_first(review):
    repo = review.repo
    repo.git("switch", "--quiet", "--create", "other")
    elsewhere = review.commit("Another line of work")
    repo.git("switch", "--quiet", "feature")
    good, stray, unknown, misnamed = [review.finding() for _ in range(4)]
    plan = [
        review.fixed(good),
        review.fixed(stray, commit=elsewhere),
        review.fixed(unknown, commit="0123456"),
        review.fixed(misnamed, "Off By One"),
        answer({"id": "PRRT_other"}, "declined"),
    ]
    before = review.head
    error = refused(2, "5 faults", review.settle, *plan, rules=RULES)
    for words in (elsewhere, "0123456 is not on", "Off By One", "PRRT_other", "threshold is 2"):
        assert words in error.message
    assert review.head == before and not review.writes() and not repo.git("status", "--short")


# Each is a git hook and which of its calls, or a request and which of its kind.
KILLS = [
    ("pre-commit", 1),
    ("post-commit", 1),
    ("pre-commit", 2),
    ("post-commit", 2),
    ("pre-push", 1),
    ("Pull", 2),
    ("Reply", 1),
    ("Resolve", 1),
    ("Reply", 3),
    ("Threads", 3),
]


@pytest.mark.parametrize(("step", "call"), KILLS)
@pytest.mark.installed  # it must die at once, and a fork dies a moment after its caller
def test_killed_and_run_again(review, tmp_path, step, call):
    repo, github = review.repo, review.github
    threads = first, second, unclear = [review.finding() for _ in range(3)]
    entries = review.fixed(first), review.fixed(second), answer(unclear, "unclear")
    pid, calls = tmp_path / "pid", tmp_path / "calls"

    def resolve_only_what_is_pushed(request, carry_out):
        assert request.variables["id"] in review.pushed_ledger()
        assert RULES["off-by-one"] in review.pushed_ledger()
        return carry_out()

    def kill_once_it_is_done(request, carry_out):
        response = carry_out()
        os.kill(int(pid.read_text()), signal.SIGKILL)
        return response

    if step.islower():
        count = f"echo >> {calls}; [ $(wc -l < {calls}) -ne {call} ]"
        repo.hook(step, f"{count} || {{ kill -9 $(cat {pid}); exit 1; }}")
    else:
        github.intercept(step, kill_once_it_is_done, skip=call - 1, times=1)
    github.intercept("Resolve", resolve_only_what_is_pushed)
    process = repo.start("pr", "settle", "--plan", review.plan_file(*entries, rules=RULES))
    pid.write_text(str(process.pid))
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    while (repo.path / ".git/index.lock").exists():  # git outlives its caller by a moment
        time.sleep(0.01)

    assert review.settle(*entries, rules=RULES).remaining.bots == 1
    assert [len(replies(thread)) for thread in threads] == [1, 1, 1]
    assert [review.pushed_ledger().count(thread["id"]) for thread in threads] == [1, 1, 0]
    assert review.remote.git("log", "--format=%s", "feature", "--", LEDGER).splitlines() == [
        "Promote off-by-one to a rule",
        "Record 2 review findings",
    ]
    review.loop.request_review()  # the round did push, whichever run it was
    assert review.loop.end(reason="done").rounds == [(1, 2, 2, 1, 1, True)]


def test_two_at_once_reply_once(review):
    thread = review.finding()
    plan = review.plan_file(review.fixed(thread))
    processes = [review.repo.start("pr", "settle", "--plan", plan) for _ in range(2)]
    assert [(one.communicate()[1], one.returncode) for one in processes] == [("", 0)] * 2
    assert review.writes() == ["Reply", "Resolve"]


def test_a_reply_far_down_a_long_thread_is_not_repeated(review):
    thread = review.finding()
    review.github.reply(thread, person("reviewer"), "Declined: It is meant")
    for _ in range(120):
        review.github.reply(thread, person("reviewer"), "And another thing")
    for _ in range(2):
        review.settle(answer(thread, "declined"))
    assert review.writes() == ["Reply", "Resolve"]


@pytest.mark.parametrize(("hook", "exit_code"), [("pre-push", 20), ("pre-commit", 7)])
def test_nothing_is_resolved_when_git_fails(review, hook, exit_code):
    plan = review.fixed(review.finding()), answer(review.finding(), "declined")
    review.repo.hook(hook, "echo 'the checks failed' >&2; exit 1")
    refused(exit_code, "the checks failed", review.settle, *plan)
    assert not review.writes()
    review.repo.hook(hook, "exit 0")
    assert review.settle(*plan).remaining.bots == 0


def test_nothing_is_resolved_when_the_pull_request_closes_meanwhile(review):
    entry = review.fixed(review.finding())
    review.github.intercept("Threads", lambda _, go: review.pull.update(state="CLOSED") or go())
    refused(12, "closed, so nothing was resolved", review.settle, entry)
    refused(12, "closed, so nothing was done", review.settle, entry)
    assert not review.writes()


def test_nothing_is_resolved_until_github_shows_the_push(review, monkeypatch):
    monkeypatch.setattr(settle, "_PUSH_RETRY_SECONDS", [0])
    entry, follow = review.fixed(review.finding()), review.pull["headRefOid"]
    review.pull["headRefOid"] = review.head
    refused(20, "does not show the pushed commit", review.settle, entry)
    assert not review.writes()
    review.pull["headRefOid"] = follow
    assert review.settle(entry).remaining.bots == 0


def test_nothing_is_resolved_when_the_ledger_cannot_be_pushed(review, tmp_path):
    repo, entry = review.repo, review.fixed(review.finding())
    outside = "--ledger", tmp_path / "patterns.md"
    said = repo.run("pr", "settle", "--plan", review.plan_file(entry), *outside, status=3)
    assert "outside the repository" in said.stderr
    repo.write(".git/info/exclude", ".ai-dev-baseline/\n")
    refused(3, "exclude:1: this rule makes git ignore", review.settle, entry)
    repo.write(".git/info/exclude", "")
    repo.run("ledger", "record", "--class", "typo", "--site", "a.py", "--pr", 1)
    repo.commit_all()
    repo.git("update-index", "--assume-unchanged", LEDGER)
    refused(7, "did not commit the line", review.settle, entry)
    assert not review.writes()


def test_only_the_head_branch_is_pushed_and_only_the_ledger_committed(review):
    repo, entry = review.repo, review.fixed(review.finding())
    repo.git("config", "push.followTags", "true")
    repo.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*")
    repo.git("tag", "--annotate", "--message", "Private", "private")
    repo.git("branch", "--force", "main", "HEAD")
    repo.write("staged.txt", "mine\n")
    repo.git("add", "staged.txt")
    before = review.remote.git("rev-parse", "main")
    review.settle(entry)
    assert review.remote.git("for-each-ref", "--format=%(objectname)").split() == [
        repo.git("rev-parse", "HEAD"),
        before,
    ]
    assert repo.committed_files() == [LEDGER] and repo.git("status", "--short") == "A  staged.txt"


def test_the_wrong_branch_or_a_moved_one_is_refused(review):
    repo, entry = review.repo, review.fixed(review.finding())
    repo.git("switch", "--quiet", "--detach", "origin/feature")
    refused(3, "is not checked out", review.settle, entry)
    review.commit("Someone else's change")
    repo.git("push", "--quiet", "origin", "HEAD:feature")
    repo.git("switch", "--quiet", "feature")
    refused(3, "have diverged", review.settle, entry)
    review.pull["headRefName"] = "main"
    refused(3, "a default branch", review.settle, entry)
    assert not review.writes()


def test_a_failed_reply_does_not_stop_the_resolve(review):
    thread = review.finding()
    plan = review.plan_file(review.fixed(thread))
    review.github.fail("Reply", bad_gateway(), times=1)
    assert "the reply failed" in review.repo.run("pr", "settle", "--plan", plan).stderr
    assert thread["isResolved"] and not replies(thread)
    assert review.repo.json("pr", "settle", "--plan", plan)["threads"][0]["replied"]
    assert len(replies(thread)) == 1


def test_a_failed_resolve_is_a_failure_and_a_rate_limit_a_stop(review):
    plan = [answer(review.finding(), "declined") for _ in range(3)]
    review.github.fail("Resolve", rate_limit(3600), times=1)
    refused(20, "rate limit", review.settle, *plan)
    assert review.writes() == ["Reply", "Resolve"]
    review.github.fail("Resolve", bad_gateway(), times=1)
    done = review.settle(*plan)
    assert (done.exit_code, done.remaining.bots) == (20, 1)
    assert str(review.loop.end().rounds[0]).endswith("(unfinished)")


def slow_down(seconds):
    return Response({"message": "You hit a secondary rate limit"}, 403, {"Retry-After": seconds})


def test_retry_after_is_obeyed(review, monkeypatch):
    events = []
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda s: s and events.append(s))
    monkeypatch.setattr("gitthreads.github.client.time", clock)
    threads = [review.finding() for _ in range(2)]
    review.github.intercept("Reply", lambda *_: events.append("refused") or slow_down(60), times=2)
    assert review.settle(*(answer(thread, "declined") for thread in threads)).exit_code == 0
    assert events == ["refused", 60, "refused", 60]
    assert all(thread["isResolved"] and len(replies(thread)) == 1 for thread in threads)


def test_a_long_retry_after_stops_the_round_at_once(review):
    plan = [answer(review.finding(), "declined") for _ in range(4)]
    review.github.fail("Reply", slow_down(900))
    assert "15" in refused(20, "rate limit", review.settle, *plan).hint
    assert review.writes() == ["Reply"]


def test_a_declined_thread_stays_open_until_its_reply_shows(review):
    github, thread = review.github, review.finding()
    settle = "pr", "settle", "--plan", review.plan_file(answer(thread, "declined"))
    assert "would reply, would resolve" in review.repo.run(*settle, "--dry-run").stdout
    github.fail("Reply", bad_gateway(), times=1)
    assert "the reply failed" in review.repo.run(*settle, status=20).stderr
    github.has_pending_review = True
    for _ in range(2):
        assert "your pending review" in review.repo.run(*settle, status=20).stderr
    assert not thread["isResolved"]
    thread["comments"][1]["state"] = "SUBMITTED"
    review.repo.run(*settle)
    assert thread["isResolved"] and len(replies(thread)) == 1


def test_a_round_that_pushes_nothing_ends_the_loop(review):
    review.loop.request_review()
    assert not review.settle(answer(review.finding(), "declined")).pushed
    refused(30, "round 1 pushed nothing", review.loop.request_review)
    assert "pushed nothing" in review.loop.end().ended


def test_a_clean_pass_still_promotes_what_is_due(review):
    review.settle(review.fixed(review.finding()), review.fixed(review.finding()))
    review.loop.request_review()
    Codex(review.github, review.pull).do("approve")
    assert review.loop.observe().state == "clean"
    assert review.loop.plan()["rules"] == [{"class": "off-by-one", "rule": ""}]
    assert review.settle(rules=RULES).promoted == ["off-by-one"]
    refused(2, "in other words", review.settle, rules={"off-by-one": "Count twice."})
    assert review.loop.request_review().round == 2
    summary = review.loop.end()
    assert summary.rounds == [(1, 2, 2, 1, 0, True), (2, 0, 0, 0, 1, True)]
    assert summary.ended.startswith("stopped at")


def test_a_finding_without_a_thread_is_pushed_with_the_round(review):
    review.repo.run("ledger", "record", "--class", "typo", "--site", "app.py", "--pr", 7)
    assert review.settle(dry_run=True).pushed and review.settle().pushed
    assert "`typo`" in review.pushed_ledger()
    assert review.loop.end(reason="done").rounds == [(1, 1, 0, 1, 0, True)]
