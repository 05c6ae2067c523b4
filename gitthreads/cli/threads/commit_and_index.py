"""The `commit` and `index` commands."""

from gitthreads.cli.common import open_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say, say_json
from gitthreads.git.process import ask
from gitthreads.git.work_tree.nested import by_holder
from gitthreads.store.fragments.folder import is_on
from gitthreads.store.paths import FOLDERS
from gitthreads.text import plural
from gitthreads.threads.listing import list_threads
from gitthreads.threads.write.committing import commit_changes
from gitthreads.threads.write.index_json import regenerate_index


def declare_index(parser: Parser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if stale")
    parser.runs(_index, "index", "index --check")


def declare_commit(parser: Parser) -> None:
    parser.add_argument("-m", "--message", metavar="MSG", help="default: names the threads")
    parser.takes_allow_secret()
    parser.runs(_commit, 'commit -m "Note what the load test showed"')


def _index(arguments: Arguments) -> int:
    store = open_store()
    stale = regenerate_index(store, check=arguments.check)
    problems = list_threads(store).problems
    if arguments.json:
        outcome = {"stale" if arguments.check else "written": stale}
        say_json({**outcome, "problems": [problem.to_json() for problem in problems]})
    elif arguments.check and is_on(store.repository):
        remark("with fragments, the index waits for `gitthreads fold`")
    elif not stale:
        remark("the index is current")
    else:
        outcome_text = "is stale; run `gitthreads index`" if arguments.check else "written"
        say("\n".join(f"{path} {outcome_text}" for path in stale))
    return report_problems(problems) or int(arguments.check and bool(stale))


def _commit(arguments: Arguments) -> int:
    store = open_store()
    commit = commit_changes(store, arguments.message)
    listing = ("diff-tree", "--root", "-r", "-z", "--name-only", "--no-commit-id")
    # A linked threads folder may be in a repository of its own.
    holders = [store.repository, *(holder for holder, _ in by_holder(store.repository, FOLDERS))]
    listings = (ask(holder, *listing, commit).fields for holder in holders if commit)
    files: list[str] = next(filter(None, listings), [])
    if arguments.json:
        say_json({"commit": commit, "files": files})
    elif commit:
        say(f"committed {plural(len(files), 'file')} as {commit[:7]}")
    else:
        remark("nothing to commit")
    return 0
