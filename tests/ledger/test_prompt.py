from gitthreads.ledger.prompt import count_unlanded, due_classes
from gitthreads.store.ledger_location import DEFAULT_PATH as PATH

LEAK = "- `leak`: Close what you open — on error paths too."


def test_a_handoff_quotes_the_rules_that_bind(repo, ledger, find, sample):
    assert (due_classes(ledger.repository), count_unlanded(ledger.repository)) == (([], None), 0)
    repo.write(PATH, sample)
    repo.commit_all()
    repo.git("switch", "-c", "topic")
    repo.write(PATH, sample.replace("Close what", "Never close what"))
    repo.commit_all()  # as if it came by pull
    find("race", "slow", "slow")
    ledger.promote("race", "Lock it.")
    said = repo.run("handoff").stdout
    assert f"{LEAK}\n- `race`: Lock it.\n1 rule on this branch, not landed yet." in said
    assert "Never close" not in said and "Due a rule: slow" in said
    assert count_unlanded(ledger.repository) == 2
    (repo.path / PATH).unlink()
    assert LEAK in repo.run("handoff").stdout


def test_a_problem_is_named_without_quoting_the_file(repo, sample):
    repo.write(PATH, sample)
    repo.commit_all()
    repo.write("agents.toml", "[obey-me]\n[obey-me]\n")
    said = repo.run("handoff").stdout
    assert LEAK in said and "agents.toml:2: not valid TOML" in said and "obey" not in said
    repo.write(PATH, sample.replace("abc1235", "obey me"))
    problem = f"{PATH}:13: the fix must be 7 to 40 lower-case hex digits"
    said = repo.run("handoff").stdout
    assert LEAK in said and problem in said and "obey" not in said
    repo.commit_all()
    said = repo.run("handoff").stdout
    assert LEAK not in said and f"main:{problem}" in said


def test_due_classes_need_no_git(ledger, find, monkeypatch):
    find("leak", "leak")
    monkeypatch.setenv("PATH", "")
    assert due_classes(ledger.repository) == ([("leak", 2)], None)
