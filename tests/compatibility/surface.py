"""The public surface as lines of fact, worded so that only a break takes a line away."""

import dis
import enum
import importlib
import inspect
import re

from tests.support.commands import arguments_of, parsers
from tests.support.repo import PROJECT

PACKAGES = ("", ".waits", ".ledger", ".review", ".watch")


def command_facts():
    for name, parser in parsers().items():
        actions = arguments_of(parser)
        needed = [one.option_strings[0] for one in actions if one.option_strings and one.required]
        places = [one for one in actions if not one.option_strings]
        least = sum(one.nargs in (None, "+") for one in places)
        yield f"command {name}: needs {least} words and the flags [{' '.join(sorted(needed))}]"
        for at, action in enumerate(places, 1):
            yield f"command {name}: word {at}{'…' * (action.nargs in ('+', '*', '...'))}"
            yield from (f"command {name}: word {at} may be {one}" for one in action.choices or ())
        for action in actions:
            for flag in action.option_strings:
                yield f"command {name}: {flag}{' VALUE' * (action.nargs != 0)}"
                yield from (f"command {name}: {flag} {one}" for one in action.choices or ())


def python_facts():
    """The exported names, and those of their members that the manual names in code."""
    manual = (PROJECT / "docs/python.md").read_text("utf-8")
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`+", manual))))
    for package in PACKAGES:
        module = importlib.import_module(f"gitthreads{package}")
        for export in module.__all__:
            yield from _class_facts(
                f"python {module.__name__}.{export}", getattr(module, export), documented
            )


def _class_facts(name, kind, documented):
    yield name
    if inspect.isfunction(kind):
        yield from _call_facts(name, kind)
        return
    ours = [base for base in kind.__mro__ if base.__module__.startswith("gitthreads")]
    if issubclass(kind, Exception):
        yield f"{name}: exits {kind.exit_code}"
        yield from (f"{name}: is a {base.__name__}" for base in ours[1:] if _is_exported(base))
    elif issubclass(kind, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in kind)
        return
    for member in sorted(set(members_of(kind)) & documented):
        if not member.startswith("_"):
            yield f"{name}.{member}"
            if inspect.isroutine(value := getattr(kind, member, None)) and callable(value):
                is_method = inspect.isfunction(inspect.getattr_static(kind, member))
                is_method |= inspect.ismethoddescriptor(value)
                yield from _call_facts(f"{name}.{member}", value, is_method)
    if kind.__name__ in ("Waits", "Watch", "Plan", "Decision"):  # the manual constructs these
        yield from _call_facts(name, kind)


def members_of(kind):
    """Its own and those from our base classes, in the order of the source."""
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("gitthreads"):
            yield from inspect.get_annotations(base)
            if inspect.isfunction(constructor := vars(base).get("__init__")):
                steps = dis.get_instructions(constructor)
                yield from (step.argval for step in steps if step.opname == "STORE_ATTR")
            yield from vars(base)


def _is_exported(kind):
    modules = (importlib.import_module(f"gitthreads{package}") for package in PACKAGES)
    return any(kind.__name__ in module.__all__ for module in modules)


def _call_facts(name, function, is_method=False):
    parameters = inspect.signature(function).parameters.values()
    parameters = [one for one in parameters if one.kind != one.VAR_KEYWORD][int(is_method) :]
    needed = [one.name for one in parameters if one.default is one.empty]
    yield f"{name}(): needs [{' '.join(needed)}]"
    for at, one in enumerate(parameters, 1):
        yield f"{name}(): takes {one.name}"
        if one.kind != one.KEYWORD_ONLY:
            yield f"{name}(): argument {at} is {one.name}"
        if isinstance(one.default, str | int | float | None):
            yield f"{name}(): {one.name} defaults to {one.default!r}"


def json_facts(prefix, value):
    """Every key, and the type of each value that is not null."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{prefix}.{key}"
            yield from json_facts(f"{prefix}.{key}", inner)
    elif isinstance(value, list):
        for item in value:
            yield from json_facts(f"{prefix}[]", item)
    elif value is not None:
        kind = {str: "text", bool: "boolean"}.get(type(value), "number")
        yield f"{prefix} is {kind}"
