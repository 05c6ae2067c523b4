"""Time `browse`, and in Chromium the pages that it writes."""

import shutil
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import data
from measure import PYTHON, Sample

SIZES = list(map(int, sys.argv[1:])) or [1000, 10_000]


def in_browser(folder: Path) -> list[str]:
    """Until the overview and the list have loaded, and until a first search has its answer."""
    if not (find_spec("playwright") and shutil.which("chromium")):
        return ["", "", ""]
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        moments = [time.perf_counter()]
        for name in ("index.html", "threads.html"):
            page.goto((folder / name).as_uri())
            moments.append(time.perf_counter())
        page.fill("[name=q]", data.SEARCH_WORD)
        assert " of " in page.inner_text("#count")
        moments.append(time.perf_counter())
    return [f"{moments[at + 1] - moments[at]:.2f} s" for at in range(3)]


def measure(scratch: Path, threads: int) -> None:
    sample = Sample(scratch, PYTHON.with_name("gitthreads"), "markdown", threads)
    sample.set_cache_aside()
    folder = scratch / "public"
    seconds, peak, _ = sample.time(sample.program, "browse", "--output", folder)
    assert len(list(folder.glob("threads/*.html"))) == threads
    size = sum(path.stat().st_size for path in folder.rglob("*"))
    cells = [f"{threads:,}", f"{seconds:.1f} s", f"{peak / 1e6:.0f} MB", f"{size / 1e6:.0f} MB"]
    print(f"| {' | '.join(cells + in_browser(folder))} |")


if __name__ == "__main__":
    print("| Threads | Build | Memory | Pages | Overview | List | First search |")
    print("|--:" * 7 + "|")
    for count in SIZES:
        with tempfile.TemporaryDirectory(prefix="gitthreads-browse-") as name:
            measure(Path(name), count)
