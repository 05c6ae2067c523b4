"""Time `hook file` and `why` in a repository of 20,000 files and 20,000 commits."""

import random
from collections import defaultdict
from collections.abc import Iterator

from measure import GITTHREADS, Checkout, Timing, settle, take_turns
from report import SILENT_HOOK, Report
from samples import Samples

from gitthreads.citations.fingerprint import Code

FILES = COMMITS = 20_000
# Thread N cites file N, by --file if N is even, and else in its text. The last file has no note.
FLAGGED, MENTIONED, RENAMED, UNCITED = 0, 1, 3, FILES - 1
_SILENT = "`hook file`, silent"


def path_of(number: int) -> str:
    return f"src/p{number % 40}/m{number // 40 % 25}/file{number}.py"


def source(number: int, version: int = 0) -> str:
    lines = [f"value_{number}_{line} = compute({line})\n" for line in range(20)]
    return "".join([*lines, f"version = {version}\n"])


def thread(number: int) -> str:
    place, fingerprint = f"{path_of(number)}:3-5", Code(source(number).encode()).fingerprint((3, 5))
    said = f"): Keep `{place}`" if number % 2 else f", file `{place}` {fingerprint}): Keep it"
    return (
        f"# Thread: Topic {number}\n\nStatus: open\nCreated: 2026-01-01\n\n## Sessions\n\n"
        f"### Session 2026-01-01\n\n- **decision** (2026-01-01T00:00:00Z, agent-7{said}\n"
    )


def put(path: str, text: str) -> str:
    return f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"


def history(threads: int) -> Iterator[str]:
    """For `git fast-import`. Threads arrive evenly from the first commit on."""
    rng, paths = random.Random(1), [path_of(number) for number in range(FILES)]
    for at in range(COMMITS):
        yield "commit refs/heads/main\n"
        yield f"committer b <b@example.invalid> {10**9 + at} +0000\ndata 0\n"
        if at == 0:
            yield from (put(path, source(number)) for number, path in enumerate(paths))
        elif at == COMMITS // 2:
            paths[RENAMED] = "src/renamed.py"
            yield f"R {path_of(RENAMED)} {paths[RENAMED]}\n"
        else:
            number = rng.randrange(FILES)
            yield put(paths[number], source(number, at))
        for number in range(at * threads // COMMITS, (at + 1) * threads // COMMITS):
            yield put(f".planning/threads/topic-{number}.md", thread(number))


def measure(samples: Samples, report: Report) -> None:
    """The threads beyond the first thousand arrive in one last commit."""
    checkout, rows = Checkout(samples.folder / "citations"), defaultdict(dict)
    checkout.import_history(history(1_000))

    def hook(number: int, prints: str | None) -> Timing:
        event = {"tool_input": {"file_path": path_of(number)}}
        return Timing(checkout, ("hook", "file"), prints, event)

    for size in (1_000, 10_000):
        if size > max(1_000, *samples.sizes):
            break
        for number in range(1_000, size):
            (checkout.root / f".planning/threads/topic-{number}.md").write_text(thread(number))
        checkout.commit()
        settle(checkout)
        checkout.call(GITTHREADS, "list")
        first, why = (Timing(checkout, ("why", "src/renamed.py"), "[current]") for _ in range(2))
        hooks = {
            _SILENT: hook(UNCITED, None),
            "`hook file`, cited with `--file`": hook(FLAGGED, ", current"),
            "`hook file`, cited in text": hook(MENTIONED, ", current"),
        }
        whys = {"`why`": why}
        if size == 1_000:
            whys["the clone's first `why`, which reads the history"] = first.run()
        take_turns(why, *hooks.values())
        report.check(_SILENT, size, hooks[_SILENT], SILENT_HOOK)
        for name, timing in (hooks | whys).items():
            rows[name][size] = timing
    report.grid("citations", "Threads", rows, {_SILENT: SILENT_HOOK})
