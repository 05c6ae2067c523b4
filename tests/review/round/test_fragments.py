"""A review round in a repository that has fragments on."""

import json

from tests.support.github_review import CODEX, LEDGER


def test_a_round_pushes_only_new_files(review):
    repo = review.repo
    repo.run("init", "--fragments")
    review.push()
    before = repo.git("rev-parse", "HEAD")
    review.finding("One"), review.finding("Two")
    review.github.review(review.pull, CODEX, "COMMENTED")
    repo.run("pr", "begin")
    plan = json.loads(repo.run("pr", "plan").stdout)
    fix = review.commit()
    for entry in plan["threads"]:
        entry |= {"disposition": "fixed", "commit": fix, "class": "leak", "summary": "Close it"}
    plan["rules"] = [{"class": "leak", "rule": "Close every file."}]
    said = repo.run("pr", "settle", "--plan", "-", stdin=json.dumps(plan))
    assert said.stdout.endswith("remaining: 0 bot threads\n") and not said.stderr
    pushed = review.remote.git("diff", "--name-status", before, "feature", "--", ":!app.py")
    assert [line[:23] for line in pushed.splitlines()] == ["A\t.gitthreads/fragments"] * 2
    assert not (repo.path / LEDGER).exists() and not repo.git("status", "--porcelain")
    assert "ledger: 2 hits · 1 class · 2 recurring · 1 promoted" in repo.run("pr", "end").stdout
