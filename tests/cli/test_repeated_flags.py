"""A flag that is given twice takes both values, or is refused."""

import argparse

import pytest

from gitthreads import ThreadError, UsageError
from gitthreads.cli.parser import build_parser
from gitthreads.cli.registry import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_no_flag_drops_a_value(command):
    top = build_parser(command)
    for parser in (top, *top.subcommands.values()):
        for action in parser._actions:
            flags, namespace = action.option_strings, argparse.Namespace()
            if isinstance(action, argparse.BooleanOptionalAction):
                action(parser, namespace, [], flags[0])
                with pytest.raises(UsageError, match="not both"):
                    action(parser, namespace, [], flags[1])
            elif flags and action.nargs != 0:
                action(parser, namespace, "a", flags[0])
                if isinstance(action, argparse._AppendAction):
                    action(parser, namespace, "b", flags[0])
                    assert getattr(namespace, action.dest) == ["a", "b"]
                else:
                    with pytest.raises(UsageError, match="more than once"):
                        action(parser, namespace, "b", flags[0])


def test_a_second_value_writes_nothing_unless_it_is_the_same(repo, store):
    store.open("T")
    repo.run("append", "t", "x", "--type=next", "--type=finding", status=2)
    repo.run("append", "t", "--type=next", "x", "--type=next")
    assert [entry.kind for entry in store.get("t").entries] == ["next"]


def test_one_entry_finishes_or_corrects_several(repo, store):
    store.open("T")
    for text, kind in (("A", "next"), ("B", "next"), ("C", "constraint"), ("D", "constraint")):
        store.append("t", text, type=kind)
    with pytest.raises(UsageError, match="different kinds"):
        store.append("t", "E", corrects=[1, 3])
    repo.run("append", "t", "--done=1", "--done=2")
    repo.run("append", "t", "E", "--corrects=3", "--corrects=4")
    rows = {row.entry.content: row.statement for row in store.log("t")}
    assert [rows[text].state for text in "ABCD"] == ["done", "done", "corrected", "corrected"]
    assert rows["E"].kind == "constraint" and "Done: A; B" in rows


@pytest.mark.parametrize("fragments", [False, True])
def test_each_confirmed_entry_keeps_its_own_code(repo, store, fragments):
    repo.run("init", *["--fragments"] * fragments)
    store.open("T")
    for name in ("a.py", "b.py"):
        repo.write(name, "old\n")
        store.append("t", "Keep it", type="decision", files=f"{store.root}/{name}:1")
        repo.write(name, "new\n")
    with pytest.raises(ThreadError, match="no entry 9"):
        store.append("t", "Holds", confirms=[1, 9])
    said = repo.run("append", "t", "Holds", "--confirms=1", "--confirms=2").stdout
    assert "entry 3" in said and "entry 4" in said
    found = {(one.entry, one.path, one.state) for one in store.citations()}
    assert found == {(1, "a.py", "current"), (2, "b.py", "current")}
