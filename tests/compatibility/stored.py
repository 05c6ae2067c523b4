"""All that a release left on disk, as JSON, and the way back to a repository and a home."""

import hashlib
import json
from pathlib import Path

from tests.support.repo import Repo

RELEASES = Path(__file__).with_name("releases")
READERS = [
    ["list", "--all"],
    ["search", "balancer"],
    ["check"],
    ["ledger", "classes"],
    ["ledger", "checklist"],
    ["ledger", "stats", "--pr", "2"],
    ["inbox", "--as", "worker"],
    ["seat", "reset", "worker"],
    ["tick", "--log"],
]


def pack(repo, home):
    """The files by name, each as its lines, with what depends on the folder left as a blank."""
    files = {f"work/{name}": repo.path / name for name in repo.git("ls-files").splitlines()}
    for label, root, folder in (("work", repo.path, ".git/gitthreads"), ("home", home, ".local")):
        for path in filter(Path.is_file, sorted((root / folder).rglob("*"))):
            # Caches are left out: they are keyed on inodes, and on the code that filled them.
            if "gitthreads" in path.parts and not {"cache", "kt-numbers"} & set(path.parts):
                files[f"{label}/{path.relative_to(root)}"] = path
    files["plan.json"] = repo.path.parent / "plan.json"
    return {
        "files": {name: path.read_text("utf-8").split("\n") for name, path in files.items()},
        "driver": repo.git("config", "merge.gitthreads.driver"),
        "readings": readings(repo),
    }


def readings(repo):
    threads = repo.json("list", "--all")["threads"]
    commands = [*READERS, *(["show", thread["id"]] for thread in threads)]
    return {" ".join(words): repo.json(*words, status=None) for words in commands}


def dump(stored, repo):
    text = json.dumps(stored, indent=1, ensure_ascii=False) + "\n"
    for blank, value in _blanks(repo).items():
        text = text.replace(value, blank)
    return text


def unpack(release, folder, home):
    """A repository with the release's files, and what that release read in it."""
    repo = Repo.create(folder / "work", commit=False)
    text = (release / "stored.json").read_text("utf-8")
    for blank, value in _blanks(repo).items():
        text = text.replace(blank, value)
    stored = json.loads(text)
    for name, lines in stored["files"].items():
        repo.write(home / name[5:] if name.startswith("home/") else folder / name, "\n".join(lines))
    repo.git("config", "merge.gitthreads.driver", stored["driver"])
    repo.commit_all()
    return repo, stored["readings"]


def _blanks(repo):
    digest = hashlib.sha256(f"{repo.path}/.git".encode()).hexdigest()
    places = {"<root>": str(repo.path), "<beside the root>": str(repo.path.parent)}
    return {**places, "<digest of the git dir>": digest}
