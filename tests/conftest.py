import gc
import os
import shutil
import signal
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import jinja2
import pytest
from hypothesis import HealthCheck, settings

from tests.support import fork_server, snapshot
from tests.support.repo import SHARED, Repo

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", parent=settings.get_profile("quick"), derandomize=False, max_examples=20_000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# Any other variable might be a setting, and each one slows the start of every process.
_KEPT = ("AGENTS", "DYLD_", "LANG", "LC_", "LD_", "PATH", "PYTEST_", "PYTHON", "TERM", "TMPDIR")
_PATH = list(filter(os.path.isdir, os.get_exec_path()))
_MEMORY = "/dev/shm"


def pytest_configure():
    # `nohup` and `&` start us with signals ignored, and every child would inherit that. A handler
    # is not inherited, so with one that does nothing we stay immune and children get the default.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    if "TMPDIR" not in os.environ and _can_hold_repositories(_MEMORY):
        os.environ["TMPDIR"] = tempfile.tempdir = _MEMORY


def _can_hold_repositories(folder):
    """In a container it is often small, and may not run programs."""
    if not os.access(folder, os.W_OK):
        return False
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize > 2 << 30 and not disk.f_flag & os.ST_NOEXEC


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since some tests mostly wait."""
    return (yield) + 1


def pytest_collection():
    gc.disable()  # little of it is garbage


def pytest_collection_finish():
    # Or the garbage collector would walk every imported module and collected test, again and again.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


@pytest.fixture(scope="session", autouse=True)
def templates_compiled_once(tmp_path_factory):
    """Compiling them is most of the time that a small site takes."""
    compiled = jinja2.FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    with pytest.MonkeyPatch.context() as patch:
        caching = partial(jinja2.Environment, bytecode_cache=compiled)
        patch.setattr("gitthreads.site.templating.Environment", caching)
        yield


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(scope="session")
def forking_programs():
    with fork_server.serving() as folder:
        yield folder


@pytest.fixture
def first_on_path(request, forking_programs):
    """The folders that go first on the PATH. `gitthreads` is a fork, unless the test says not."""
    installed = str(Path(sys.executable).parent)
    if request.node.get_closest_marker("installed"):
        return [installed]
    return [forking_programs, installed]


@pytest.fixture(autouse=True)
def home(homes, first_on_path, monkeypatch):
    """Every test, and every process it starts, gets an empty home and no outside settings."""
    folder = Path(tempfile.mkdtemp(dir=homes))
    for name in list(os.environ):
        if not name.startswith(_KEPT):
            monkeypatch.delenv(name)
    (folder / ".gitconfig").write_text(
        "[user]\nname = tester\nemail = tester@example.invalid\n"
        "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        # Or every test's first write would start three processes. See test_merge_registration.py.
        "[gitthreads]\nmergeDriver = false\n"
    )
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", os.pathsep.join(dict.fromkeys([*first_on_path, *_PATH])))
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.chdir(folder)
    time.tzset()
    yield folder
    shutil.rmtree(folder, ignore_errors=True)  # it may hold a model, and be in memory


@pytest.fixture(scope="session")
def built_once():
    """`built_once(name, build, *folders)` calls `build` to fill the folders, the first time.

    Later tests whose folders begin alike get a copy, so nothing in them may hold its own path.
    """
    built = {}

    def fill(name, build, *folders):
        before = [snapshot.take(folder) for folder in folders]
        key = name, *(frozenset((path, *one[path][:2]) for path in one) for one in before)
        if key in built:
            for folder, now, wanted in zip(folders, before, built[key], strict=True):
                snapshot.restore(folder, now, wanted)
        else:
            build()
            built[key] = [snapshot.take(folder) for folder in folders]

    return fill


@pytest.fixture
def repo(tmp_path, built_once):
    """A real repository on `main`, with one commit."""
    built_once("repo", lambda: Repo.create(tmp_path / "repo"), tmp_path / "repo")
    return Repo(tmp_path / "repo")


@pytest.fixture
def settle(monkeypatch):
    """Call it to wait until every file is old enough to be cached: 30 ms here, in place of 2 s.

    Only code that runs in this process sees the shorter time.
    """
    monkeypatch.setattr("gitthreads.store.scan.SETTLE_NANOSECONDS", 20_000_000)
    return lambda: time.sleep(0.03)


@pytest.fixture
def shared():
    """The folder of real files beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture
def notices():
    return []


@pytest.fixture
def store(repo, notices):
    """The library on `repo`, with its notices collected in `notices`."""
    from gitthreads import Store

    return Store.discover(repo.path, notify=notices.append)


@pytest.fixture
def stores_secrets(home):
    """A secret is stored with a warning, for tests of what happens to one that got in."""
    with open(home / ".gitconfig", "a") as config:
        config.write("[gitthreads]\nsecrets = warn\n")
