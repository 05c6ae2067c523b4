"""How often recall finds the earlier report of a duplicate bug, beside bm25s and mulch."""

import argparse
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from bug_reports import Report, number_of, read_reports, write_store
from small_stores import merged, read_small_stores

from gitthreads import Store
from gitthreads.agents.hooks.run import answer

PYTHON_PEERS = ("bm25s==0.3.17", "PyStemmer==3.1.0")
NPM_PEERS = ("@os-eco/mulch-cli@0.10.7", "bun@1.5.0")
PEERS = Path(sys.prefix, "recall-peers")

Ranker = Callable[[str], Iterable[int]]


def with_recall(mode: str, folder: Path, _: list[Report]) -> Ranker:
    store = Store.discover(folder / "all")
    use(mode, folder, store)

    def rank(question: str) -> Iterable[int]:
        # Most questions need few hits, and each hit is read to be quoted.
        done = 0
        for limit in (20, 200, 0):
            hits = store.recall(question, limit=limit)
            yield from (number_of(hit.id) for hit in hits[done:])
            done = len(hits)

    return rank


def with_search(folder: Path, _: list[Report]) -> Ranker:
    store = Store.discover(folder / "all")
    return lambda question: [number_of(hit.id) for hit in store.search(question, limit=0)]


def with_bm25s(_: Path, reports: list[Report]) -> Ranker:
    if not (PEERS / "bm25s").exists():
        install = [sys.executable, "-m", "pip", "install", "--target", PEERS, *PYTHON_PEERS]
        subprocess.run(install, stdout=sys.stderr, check=True)
    sys.path.append(str(PEERS))
    import bm25s
    import Stemmer

    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    model = bm25s.BM25()
    texts = [f"{report.title}\n{report.description}" for report in reports]
    model.index(bm25s.tokenize(texts, **options), show_progress=False)

    def rank(question: str) -> Iterable[int]:
        tokens = bm25s.tokenize([question], **options)
        places, _ = model.retrieve(tokens, k=len(reports), show_progress=False)
        return [reports[place].number for place in places[0]]

    return rank


def with_mulch(folder: Path, reports: list[Report]) -> Ranker:
    programs = PEERS / "node_modules/.bin"
    if not programs.exists():
        install = ["npm", "install", "--no-audit", "--prefix", PEERS, *NPM_PEERS]
        subprocess.run(install, stdout=sys.stderr, check=True)
    root = folder / "mulch"
    subprocess.run(["git", "init", "--quiet", root], check=True)
    environment = {"HOME": str(folder), "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}

    def mulch(*words: str) -> None:
        with (folder / "mulch.out").open("w") as output:  # a pipe would cut a long answer short
            subprocess.run(["mulch", *words], cwd=root, env=environment, stdout=output, check=True)

    mulch("init")
    mulch("add", "bugs")
    common = {
        "type": "reference",
        "classification": "tactical",
        "recorded_at": "2026-01-01T00:00:00Z",
    }
    records = (
        {**common, "id": f"mx-{r.number}", "name": r.title, "description": r.description or "-"}
        for r in reports
    )
    (root / ".mulch/expertise/bugs.jsonl").write_text(
        "".join(json.dumps(r) + "\n" for r in records)
    )

    def rank(question: str) -> Iterable[int]:
        mulch("search", "--json", "--", question)
        domains = json.loads((folder / "mulch.out").read_text())["domains"]
        return [int(match["id"][3:]) for domain in domains for match in domain["matches"]]

    return rank


def settled_store(root: Path, reports: list[Report]) -> Store:
    write_store(root, reports)
    time.sleep(2.2)  # a newer file is read again by every command
    return Store.discover(root)


def is_in_first_five(ranked: Iterable[int], question: int, answers: set[int]) -> bool:
    earlier = (number for number in ranked if number < question)
    return any(number in answers for _, number in zip(range(5), earlier, strict=False))


def named_by_hook(store: Store, prompt: str) -> set[str]:
    reply = answer("prompt", {"cwd": store.root, "prompt": prompt})
    text = reply["hookSpecificOutput"]["additionalContext"] if reply else ""
    named = set(re.findall(r"(?m)^- (\S+):", text))
    if text and not named:
        sys.exit(f"error: the hook said: {text}")
    return named


def share(outcomes: Iterable[object]) -> str:
    """The share that is true, with Wilson's 95% interval."""
    found = list(map(bool, outcomes))
    total, p, z = len(found), sum(found) / len(found), 1.96
    middle, reach = (
        p + z * z / (2 * total),
        z * math.sqrt((p * (1 - p) + z * z / 4 / total) / total),
    )
    low, high = (max(0, middle + sign * reach) / (1 + z * z / total) for sign in (-1, 1))
    return f"{p:.1%} ({sum(found)} of {total}; {low:.0%} to {high:.0%})"


def report_small_stores(folder: Path, unrelated: list[str], modes: list[str]) -> None:
    """The unrelated prompts are dealt out among each part's stores."""
    print("| Stores | By | The hook names the answer ", end="")
    print("| It speaks for a near miss | For an unrelated one |\n|---|---|---|---|---|")
    every = read_small_stores()
    parts = {part: [one for one in every if part in one.name] for part in ("tuned", "held back")}
    for part, smalls in {**parts, "all in one": [merged(every)]}.items():
        stores = [small.write(folder / small.name) for small in smalls]
        for mode in modes:
            right, near, far = [], [], []
            for at, (small, store) in enumerate(zip(smalls, stores, strict=True)):
                use(mode, folder, store)
                right += [a in named_by_hook(store, text) for text, a in small.paraphrases.items()]
                near += [named_by_hook(store, prompt) for prompt in small.near_misses]
                far += [named_by_hook(store, prompt) for prompt in unrelated[at :: len(smalls)]]
            print(
                f"| {part} | {mode} | {share(right)} | {share(near)} | {share(far)} |", flush=True
            )


def use(mode: str, folder: Path, store: Store) -> None:
    """Each mode is a user of its own, so the real user's choice neither counts nor changes."""
    os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = str(folder / mode)
    store.init(meaning=mode == "meaning")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, nargs="?", help="has NAME_bugs.csv and NAME_bugs-combined.csv"
    )
    parser.add_argument("--no-peers", action="store_true", help="leave out bm25s and mulch")
    parser.add_argument("--no-meaning", action="store_true", help="download and use no model")
    options = parser.parse_args()
    modes = ["words"] if options.no_meaning else ["words", "meaning"]
    rankers = {f"`recall`, by {mode}": partial(with_recall, mode) for mode in modes}
    rankers |= {"`search`": with_search}
    rankers |= {} if options.no_peers else {"bm25s, stemmed": with_bm25s, "mulch": with_mulch}
    lines = Path(__file__).with_name("unrelated_prompts.txt").read_text("utf-8").splitlines()
    unrelated = [line for line in lines if line and not line.startswith("#")]
    with tempfile.TemporaryDirectory(prefix="gitthreads-recall-") as scratch:
        folder = Path(scratch)
        report_small_stores(folder, unrelated, modes)
        if not options.data:
            return
        reports, answers = read_reports(options.data)
        settled_store(folder / "all", list(reports.values()))
        print("\n| Ranking | hit@5 |\n|---|---|")
        for name, prepare in rankers.items():
            rank = prepare(folder, list(reports.values()))
            found = (is_in_first_five(rank(reports[n].title), n, a) for n, a in answers.items())
            print(f"| {name} | {share(found)} |", flush=True)
        print("\n| Threads | By | The hook names an answer | It speaks for an unrelated prompt |")
        print("|--:|---|---|---|")
        wanted = set().union(*answers.values())
        others = [r for n, r in reports.items() if n not in answers and n not in wanted]
        for count in (min(len(wanted), len(others)), len(others)):
            kept = [reports[n] for n in wanted] + random.Random(0).sample(others, count)
            store = settled_store(folder / f"hook-{len(kept)}", kept)
            for mode in modes:
                use(mode, folder, store)
                right = share(
                    a.intersection(map(number_of, named_by_hook(store, reports[n].title)))
                    for n, a in answers.items()
                )
                wrong = share(named_by_hook(store, prompt) for prompt in unrelated)
                print(f"| {len(kept):,} | {mode} | {right} | {wrong} |", flush=True)


if __name__ == "__main__":
    main()
