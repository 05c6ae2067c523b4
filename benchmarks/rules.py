"""Time the hook before a tool, and `lint`, under 200 checked rules in 20 threads."""

from measure import GITTHREADS, Checkout, Timing, settle, take_turns
from report import Report
from samples import Samples

RULES, THREADS = 200, 20
_LINES_IN_A_FILE = 250


def thread(number: int) -> str:
    """Rule N covers the package N, and one in ten forbids a command too."""
    entries = (
        f"- **decision** (2026-01-01T00:{rule // 60:02}:{rule % 60:02}Z, agent-7, kind constraint, "
        f"applies-to `src/p{rule}/**/*.py`, forbid `\\blegacy_{rule}\\b`"
        f"{f', forbid-command `^tool{rule} add`' * (rule % 10 == 0)}): Leave legacy_{rule} alone\n"
        for rule in range(number, RULES, THREADS)
    )
    head = f"# Thread: Rules {number}\n\nStatus: open\nCreated: 2026-01-01\n\n## Sessions\n\n"
    return f"{head}### Session 2026-01-01\n\n{''.join(entries)}"


def measure(samples: Samples, report: Report) -> None:
    checkout = Checkout(samples.folder / "rules")
    checkout.call("git", "init", "--quiet")

    def write(path: str, text: str) -> None:
        (checkout.root / path).parent.mkdir(parents=True, exist_ok=True)
        (checkout.root / path).write_text(text)

    def code(name: object) -> str:
        return "".join(f"value_{name}_{at} = compute({at})\n" for at in range(_LINES_IN_A_FILE))

    def edit(path: str, new: str, prints: str | None = None) -> Timing:
        given = {"file_path": path, "old_string": "compute(7)", "new_string": new}
        event = {"tool_name": "Edit", "tool_input": given}
        return Timing(checkout, ("hook", "before-tool"), prints, event)

    for number in range(THREADS):
        write(f".planning/threads/rules-{number}.md", thread(number))
    for path in ("tools/a.py", "src/p1/a.py"):
        write(path, code("old"))
    checkout.commit()
    settle(checkout)
    checkout.call(GITTHREADS, "rules")
    command = {"tool_name": "Bash", "tool_input": {"command": "cd src && pytest -q | tail"}}
    hooks = {
        "an edit with no rule in scope": (edit("tools/a.py", "other(7)"), 3),
        "an edit that keeps a rule in scope": (edit("src/p1/a.py", "other(7)"), 5),
        "a command that keeps 20 rules": (
            Timing(checkout, ("hook", "before-tool"), None, command),
            5,
        ),
        "an edit that is denied": (edit("src/p1/a.py", "legacy_1", "deny"), None),
    }
    take_turns(*(timing for timing, _ in hooks.values()))
    rows = [[f"`hook before-tool`, {name}", timing] for name, (timing, _) in hooks.items()]
    for name, (timing, most) in hooks.items():
        if most:
            report.target(f"`hook before-tool`, {name}", timing.multiple, most, "P")

    lints = {}
    for lines in (5_000, 50_000):
        for number in range(lines // _LINES_IN_A_FILE):
            write(f"src/p{number % RULES}/new{number}.py", code(number))
        checkout.call("git", "add", "--all")
        lints[lines] = Timing(checkout, ("lint", "--json"), '"ok": true')
        take_turns(lints[lines])
        rows.append([f"`lint`, {lines:,} added lines", lints[lines]])
    report.target("`lint` at ten times the lines", lints[50_000].ms / lints[5_000].ms, 10, "times")
    report.table("rules", [f"With {RULES} rules", "ms (P)"], rows)
