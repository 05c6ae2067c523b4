"""Time `browse` with an empty cache, and in Chromium the pages that it writes."""

import shutil
import tempfile
import time
from collections import defaultdict
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import data
from measure import Failure, Timing
from report import Report
from samples import Samples

_STEPS = ("Chromium loads the overview", "then the list of threads", "then answers a search")


def in_browser(folder: Path) -> list[float]:
    """The seconds of each of the steps. Empty without Playwright and Chromium."""
    if not (find_spec("playwright") and shutil.which("chromium")):
        return []
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        moments = [time.perf_counter()]
        for name in ("index.html", "threads.html"):
            page.goto((folder / name).as_uri())
            moments.append(time.perf_counter())
        page.fill("[name=q]", data.SEARCH_WORD)
        if " of " not in page.inner_text("#count"):
            raise Failure("the page's search did not narrow the list")
        moments.append(time.perf_counter())
    return [end - start for start, end in pairwise(moments)]


def measure(samples: Samples, report: Report) -> None:
    rows = defaultdict(dict)
    for size in samples.sizes:
        sample = samples.get("markdown", size)
        sample.empty_cache()
        with tempfile.TemporaryDirectory(dir=samples.folder) as scratch:
            folder = Path(scratch, "public")
            timing = Timing(sample, ("browse", "--output", str(folder)), "").run()
            if len(list(folder.glob("threads/*.html"))) < size:
                raise Failure(f"browse wrote fewer than {size} pages")
            written = sum(path.stat().st_size for path in folder.rglob("*"))
            steps = in_browser(folder)
        rows["`browse --output`, cache empty"][size] = timing.with_memory
        rows["the pages' size"][size] = f"{written / 1e6:,.0f} MB"
        for name, seconds in zip(_STEPS, steps, strict=False):
            rows[name][size] = f"{seconds * 1000:,.0f}"
    report.grid("browse", "Threads", rows)
