"""Which files are threads, and what each is called."""

from gitthreads.system.file_kinds import is_thread_name as is_thread_name
from gitthreads.text import PERSONAL, PRIVATE, composed

SILVER_FOLDER = ".planning/threads"
CLAIMS_FOLDER = ".gitthreads-claims"  # see waits/claims.py
KT_FOLDER = ".aether/data/threads"
FOLDERS = (SILVER_FOLDER, KT_FOLDER)
LEARNINGS = ("LEARNINGS.md", ".planning/LEARNINGS.md")
LEDGER = ".ai-dev-baseline/patterns.md"
TEAM_FILE = ".gitthreads/config.toml"
INDEX_NAME = "index.json"
_SILVER_PREFIX = SILVER_FOLDER + "/"


def is_searched_folder(name: str) -> bool:
    return name[:1] not in ("", ".") and name.lower() not in ("templates", "_templates")


def is_kt(path: str) -> bool:
    return folder_of(path).endswith(KT_FOLDER)


def folder_of(path: str) -> str:
    """The threads folder that holds the path: the root's, or a package's."""
    if path.startswith(_SILVER_PREFIX):
        return SILVER_FOLDER
    ends = [at + len(name) for name in FOLDERS if (at := f"/{path}".find(f"/{name}/")) >= 0]
    return path[: min(ends)] if ends else SILVER_FOLDER


def package_of(path: str) -> str:
    """`svc/a` for a thread under `svc/a/.planning/threads`; empty for one of the root's."""
    return folder_of(path).removesuffix(KT_FOLDER if is_kt(path) else SILVER_FOLDER).rstrip("/")


def folders_of(package: str) -> tuple[str, ...]:
    return tuple(f"{package}/{folder}" for folder in FOLDERS) if package else FOLDERS


def is_thread_path(path: str) -> bool:
    """Whether a root-relative path names a thread."""
    inside = path.removeprefix(folder_of(path) + "/")
    *folders, name = inside.split("/")
    return (
        inside != path
        and is_thread_name(name, is_kt(path))
        and all(map(is_searched_folder, folders))
        and (path.startswith(FOLDERS) or {"", ".", "..", ".git"}.isdisjoint(path.split("/")))
    )


def is_ours(path: str) -> bool:
    """Whether gitthreads writes it. A rule quotes what it forbids, so no rule covers these."""
    is_kept = path in (*LEARNINGS, LEDGER) or path.startswith(".gitthreads/fragments/")
    return is_kept or is_thread_path(path) or is_index_path(path)


def index_path(folder: str) -> str:
    return f"{folder}/{INDEX_NAME}"


def is_index_path(path: str) -> bool:
    return path == index_path(folder_of(path))


def id_of(path: str) -> str:
    if path.startswith("/"):  # one of yours
        folder, name = path.split("/")[-2:]
        return f"{PERSONAL if folder == PERSONAL else PRIVATE}:{composed(name.rpartition('.')[0])}"
    return composed(path[len(folder_of(path)) + 1 : path.rindex(".")])


def path_of(thread_id: str, kt: bool, package: str = "") -> str:
    return f"{folders_of(package)[kt]}/{thread_id}.{'json' if kt else 'md'}"


def folded(name: str) -> str:
    return composed(name).casefold()


def kt_number(name: str) -> int | None:
    """7 for `KT-007` or `KT-007.json`."""
    digits = name.rpartition("/")[2].upper().removesuffix(".JSON").partition("KT-")[2]
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 19 else None


def kt_id(number: int) -> str:
    return f"KT-{number:03d}"


def id_order(thread_id: str) -> tuple[int, str]:
    """A sort key under which KT-999 comes before KT-1000."""
    return (kt_number(thread_id) or 0 if thread_id.startswith("KT-") else 0, thread_id)
