"""A program can import every type that the library hands to it."""

import inspect
import typing

import pytest

import gitthreads
from gitthreads import ledger, review, waits, watch

PACKAGES = (gitthreads, ledger, review, waits, watch)
PUBLIC = {getattr(package, name) for package in PACKAGES for name in package.__all__}


def types_in(hint):
    yield typing.get_origin(hint) or hint
    for inner in typing.get_args(hint):
        yield from types_in(inner)


def results_of(kind):
    """The types of a class's fields, and of what its public methods and properties return."""
    yield from typing.get_type_hints(kind).values()
    for name in vars(kind):
        member = getattr(kind, name)
        function = member.fget if isinstance(member, property) else member
        if name[0] != "_" and (inspect.isfunction(function) or inspect.ismethod(function)):
            yield typing.get_type_hints(function)["return"]


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.__name__)
def test_every_type_in_a_result_is_exported(package):
    hints = [hint for name in package.__all__ for hint in results_of(getattr(package, name))]
    kinds = {kind for hint in hints for kind in types_in(hint) if isinstance(kind, type)}
    ours = {kind for kind in kinds if kind.__module__.startswith("gitthreads")}
    assert ours and ours <= PUBLIC


def test_each_name_is_that_of_its_class():
    for package in PACKAGES:
        for name in set(package.__all__) - {"Hit"}:
            assert getattr(package, name).__name__ == name


def test_the_two_hits_have_two_names():
    assert ledger.Hit is ledger.LedgerHit
    assert ledger.Hit.__name__ != gitthreads.Hit.__name__
