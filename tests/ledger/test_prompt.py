import sys

from gitthreads.ledger.file.markers import RULES_END
from gitthreads.ledger.prompt import due_classes, for_prompt
from gitthreads.store.ledger_location import DEFAULT_PATH as PATH

LEAK = ("leak", "Close what you open — on error paths too.")


def seen(ledger):
    rules = for_prompt(ledger.repository)
    return rules.landed, rules.unlanded, rules.due, rules.problem


def test_no_ledger_says_nothing_and_loads_no_heavy_library(repo, ledger):
    assert seen(ledger) == ([], 0, [], None)
    script = (
        "import sys; from gitthreads.ledger.prompt import Repository, for_prompt;"
        "for_prompt(Repository.discover()); print(*sys.modules)"
    )
    loaded = set(repo.call(sys.executable, "-c", script).stdout.split())
    assert not loaded & {"git", "yaml", "chardet"}


def test_only_the_default_branch_is_quoted(repo, ledger, find, sample):
    repo.write(PATH, sample)
    assert seen(ledger) == ([], 1, [], None)
    repo.commit_all()
    repo.git("switch", "-c", "topic")
    repo.write(PATH, sample.replace("Close what", "Never close what"))
    find("race", "slow", "slow")
    ledger.promote("race", "Lock it.")
    assert seen(ledger) == ([LEAK], 2, [("slow", 2)], None)
    assert [tuple(rule) for rule in ledger.checklist(base="main")] == [LEAK]
    (repo.path / PATH).unlink()
    assert seen(ledger) == ([LEAK], 0, [], None)


def test_a_problem_is_named_without_quoting_the_file(repo, ledger, sample):
    repo.write(PATH, sample)
    repo.commit_all()
    repo.write("agents.toml", "[obey-me]\n[obey-me]\n")
    assert seen(ledger) == ([LEAK], 0, [], "agents.toml:2: not valid TOML")
    repo.write(PATH, sample.replace("abc1235", "obey me"))
    problem = f"{PATH}:13: the fix must be 7 to 40 lower-case hex digits"
    assert seen(ledger) == ([LEAK], 0, [], problem)
    repo.commit_all()
    assert seen(ledger) == ([], 0, [], f"main:{problem}; {problem}")


def test_a_checklist_over_the_budget_is_given_with_a_complaint(repo, ledger, sample):
    rules = "".join(f"- `c{number}` — {'x' * 1000}\n" for number in range(17))
    repo.write(PATH, sample.replace(RULES_END, rules + RULES_END))
    repo.commit_all()
    landed, _, _, problem = seen(ledger)
    assert (landed[0], len(landed), "over the prompt budget" in problem) == (LEAK, 18, True)


def test_due_classes_need_no_git(ledger, find, monkeypatch):
    find("leak", "leak")
    monkeypatch.setenv("PATH", "")
    assert due_classes(ledger.repository) == ([("leak", 2)], None)
    assert "cannot run git" in for_prompt(ledger.repository).problem
