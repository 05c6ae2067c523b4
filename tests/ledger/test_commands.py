import json
import shlex

import pytest

from gitthreads.cli.main import main
from gitthreads.cli.parser import build_parser
from gitthreads.store.ledger_location import DEFAULT_PATH as PATH

RECORD = "record --class race --site a.py --pr 9 --fix abc1234 --thread new --date 2026-04-01"
PROMOTE = "promote --class race --rule Lock."
RETIRE = "retire --class leak --reason Linted"
READERS = ["classes", "due", "checklist", "stats", "report", "verify"]


@pytest.fixture
def run(repo, sample, monkeypatch, capsys):
    """Run a ledger command in this process, on the sample ledger."""
    repo.write(PATH, sample)
    monkeypatch.chdir(repo.path)

    def command(words, status=0):
        assert main(["ledger", *words.split()]) == status, capsys.readouterr()
        return capsys.readouterr()

    return command


def test_piped_output_from_a_finding_to_a_retired_rule(run):
    assert run("due", 11).out == ""
    run(PROMOTE, 12)
    recorded = run(RECORD)
    assert (recorded.out, "due a rule" in recorded.err) == ("recorded race new\n", True)
    run(RECORD, 10)
    assert run("classes").out == "2\tleak\t1\n2\trace\t0\n"
    assert run("due").out == "race\t2\n"
    run("due --threshold 3", 11)
    assert run(PROMOTE).out == "promoted race (2 hits, threshold 2 from built-in)\n"
    run(PROMOTE, 13)
    assert run("stats --pr 9").out == (
        "ledger\tpresent\nhits\t4\nclasses\t2\nrecurring\t4\npromoted\t2\nthreshold\t2\n"
        "threshold-source\tbuilt-in\npr-hits\t3\npr-recurring\t3\npr-new-classes\t1\n"
    )
    assert run(f"{RETIRE} --no-commit").out == "retired leak\n"
    assert run("checklist").out == "- `race` — Lock.\n"
    assert run("checklist --base main").out.count("\n") == 2
    assert run("threshold").out == "2 built-in\n"
    assert run("verify").out.startswith("ok 4 hits, 1 rule;")
    assert "```mermaid" in run("report --format markdown").out


def test_every_command_gives_json(repo, sample):
    repo.write(PATH, sample)

    def ask(words, **options):
        return repo.json("ledger", *words.split(), **options)

    assert ask("due", status=11)["due"] == []
    assert ask(f"{RECORD} --summary -", stdin="Piped\n")["hit"]["summary"] == "Piped"
    assert ask("classes")["classes"][1] == {
        "class": "race",
        "hits": 2,
        "new_hits": 2,
        "promoted": False,
    }
    assert ask(PROMOTE)["commit"] == repo.git("rev-parse", "HEAD")
    assert ask(RETIRE)["retired"]["threads"] == ["PRRT_a", "PRRT_b-"]
    assert ask("checklist")["rules"] == [{"class": "race", "text": "Lock."}]
    assert ask("stats --pr 7")["pr_new_classes"] == 1
    assert [row["verdict"] for row in ask("report")["rules"]] == ["untested", "retired"]
    assert ask("verify")["problems"] == []
    assert ask("threshold") == {"version": 1, "threshold": 2, "threshold_source": "built-in"}
    assert ask("reclaim")["reclaimed"] is False


@pytest.mark.parametrize("words", [*READERS, RECORD, PROMOTE, RETIRE])
def test_every_command_refuses_a_damaged_or_unreadable_ledger(repo, run, sample, words):
    damaged = sample.replace("2026-03-02", "2026-02-30")
    repo.write(PATH, damaged)
    said = run(words, 18)
    assert f"{PATH}:12: " in said.err
    assert said.out == "" or words == "verify"
    assert repo.read(PATH) == damaged
    assert "not a regular file" in run(f"{words} --ledger .ai-dev-baseline", 20).err


def test_verify_lists_every_bad_line_and_warns_of_strays(repo, run, sample):
    repo.write(PATH, sample.replace("2026-03-09", "soon"))
    assert [line.split(":")[1] for line in run("verify", 18).out.splitlines()] == ["13", "14"]
    problem = json.loads(run("verify --json", 18).out)["problems"][0]
    assert (problem["path"], problem["line"]) == (PATH, 13)
    repo.write(PATH, f"{sample}- `leak` `z.py` `abc1234` `late` PR #9 2026-03-09\n")
    assert f"{PATH}:16: this hit is outside" in run("verify").err


def test_an_absent_ledger(repo, run):
    (repo.path / PATH).unlink()
    assert run("stats").out.startswith("ledger\tabsent\nhits\t0\n")
    figures = json.loads(run("stats --pr 9 --json").out)
    known = {key for key, value in figures.items() if value is not None}
    assert (known, len(figures)) == ({"version", "ledger", "threshold", "threshold_source"}, 11)
    assert run("classes").err == ""
    assert run("classes").out == run("checklist").out == run("due", 11).out == ""
    assert run("report").out.startswith("No ledger yet")
    run(PROMOTE, 12)
    run("verify", 20)


@pytest.mark.parametrize(("words", "status"), [("classes", 0), ("due", 11), ("checklist", 0)])
def test_a_mistyped_ledger_is_not_an_empty_one(run, words, status):
    assert (
        run(f"{words} --ledger typo.md", status).err
        == "warning: typo.md: there is no such ledger\n"
    )


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("record --class race", 2),
        ("record --class race --site a.py --pr x", 19),
        ("stats --pr 0", 2),
        ("due --threshold 0", 2),
        ("checklist --base nowhere", 2),
        ("promote --class race --rule a-->b", 19),
    ],
)
def test_wrong_arguments(run, words, status):
    assert run(words, status).err.startswith("error: ")


def test_a_held_lock(repo, run, monkeypatch):
    monkeypatch.setenv("ADB_PATTERN_LOCK_WAIT_SECS", "0")
    (repo.path / f"{PATH}.lock").mkdir()
    assert "locked" in run("reclaim", 22).err
    assert "wrote nothing" in run(RECORD, 20).err


def test_a_failed_commit(repo, run):
    repo.hook("pre-commit", "exit 1")
    said = run(f"{PROMOTE} --threshold 1 --commit", 7)
    assert said.out.startswith("promoted race") and "`gitthreads commit`" in said.err
    assert "Lock." in repo.read(PATH)
    assert json.loads(run(f"{RETIRE} --json", 7).out)["commit"] is None


def test_choosing_the_ledger(repo, run, monkeypatch, tmp_path):
    monkeypatch.chdir(repo.write("src/a.py", "").parent)
    monkeypatch.setenv("ADB_PATTERN_LEDGER", "named.md")
    run(RECORD)
    run(f"{RECORD} --ledger here.md")
    assert repo.read("named.md") == repo.read("src/here.md")
    monkeypatch.setenv("ADB_PATTERN_LEDGER", str(tmp_path / "outside/ledger.md"))
    run(RECORD)
    assert "not committed" in run(f"{PROMOTE} --threshold 1").err
    assert "unknown" in run("report").out


def test_each_example_in_the_help_parses():
    for name, parser in build_parser("ledger").subcommands.items():
        example = shlex.split(parser.epilog.split("\n")[1])
        assert example[:3] == ["gitthreads", "ledger", name]
        assert parser.parse_args(example[3:]).run
