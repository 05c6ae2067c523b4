"""`init --meaning`: putting a model in the user's cache. Nothing else downloads one."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable
from hashlib import file_digest
from statistics import fmean
from typing import TYPE_CHECKING

from gitthreads.config.folders import cache_folder, meaning_file, uses_meaning
from gitthreads.errors import UsageError
from gitthreads.index.time_limit import Progress
from gitthreads.recall.meaning.installed import (
    SET_UP,
    Installed,
    ModelError,
    model_folder,
    read_installed,
    require_extra,
)
from gitthreads.recall.meaning.loading import load_model, open_vectors
from gitthreads.sources import registry
from gitthreads.sources.others import OTHERS
from gitthreads.system.files import discard, file_errors, make_folder, replace_file
from gitthreads.system.lock import WriteLock
from gitthreads.text import one_line, plural, shell_word
from gitthreads.threads.store import ThreadStore

if TYPE_CHECKING:
    from gitthreads.recall.meaning.model import Model
    from gitthreads.recall.meaning.vectors import Vectors

DEFAULT = Installed(
    "Xenova/all-MiniLM-L6-v2",
    {
        "model.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# Where a folder may have each file. The first is its place on the hub.
_PLACES = {
    "model.onnx": (
        "onnx/model_quantized.onnx",
        "model_quantized.onnx",
        "onnx/model.onnx",
        "model.onnx",
    ),
    "tokenizer.json": ("tokenizer.json",),
}
# Another model is measured on these: a sentence, the same in other words, and in Russian.
_PROBES = (
    ("The server ran out of memory", "The machine has no RAM left", "На сервере кончилась память"),
    ("Customers were billed twice", "We charged buyers double", "С клиентов дважды взяли деньги"),
    ("The picture is blurry", "The image is not sharp", "Изображение размыто"),
    ("I forgot my password", "I cannot recall my login secret", "Я забыл свой пароль"),
    ("The meeting moved to Friday", "We now meet on Friday", "Встречу перенесли на пятницу"),
    ("The battery drains quickly", "It runs out of charge fast", "Батарея быстро разряжается"),
)
# What the default model gives there, on average: for different sentences, and for paraphrases.
_UNRELATED, _PARAPHRASED = 0.118, 0.626


def turn_on(folder: str | None) -> list[str]:
    """Without a folder, a model that is there and whole is kept."""
    require_extra()
    with file_errors("write", cache_folder()):
        make_folder(cache_folder())
        with WriteLock(cache_folder()), tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            if not folder and _is_set_up():
                return []
            origin = os.path.abspath(folder) if folder else DEFAULT.origin
            os.mkdir(new := os.path.join(scratch, "model"))
            for name, places in _PLACES.items():
                source = _found(folder, places) if folder else _downloaded(places[0], scratch)
                with file_errors("copy", source):
                    shutil.copyfile(source, os.path.join(new, name))
            installed = _prepared(new, origin)
            discard(model_folder())
            os.rename(new, model_folder())
            with file_errors("write", meaning_file()):
                make_folder(os.path.dirname(meaning_file()))
                replace_file(meaning_file(), json.dumps(installed._asdict()).encode(), None)
    return [f"{model_folder()}: has the model {origin}, for all your repositories"]


def turn_off() -> list[str]:
    if not (uses_meaning() or os.path.exists(model_folder())):
        return []
    with file_errors("delete"):
        discard(meaning_file())
        discard(model_folder())
    return [f"{model_folder()}: removed, so all your repositories recall by words"]


def all_vectors(store: ThreadStore) -> "tuple[Vectors, int]":
    """Those of every source, and how many threads and records lack theirs."""
    vectors = open_vectors(store.index(*registry.ALL, *OTHERS))
    return vectors, len(vectors.index.query(lambda _: vectors.waiting()))


def embed_all(store: ThreadStore, progress: Progress | None) -> list[str]:
    if not uses_meaning():
        return []
    vectors, count = all_vectors(store)
    vectors.fill(progress=progress)
    return [f"index: embedded {plural(count, 'thread or record', 'threads and records')}"] * (
        count > 0
    )


def check_files() -> None:
    installed = read_installed()
    folder = f" {shell_word(installed.origin)}" * (installed.origin != DEFAULT.origin)
    hint = SET_UP.removesuffix("`") + folder + "`"
    try:
        if _hashes(model_folder(), installed.hashes) != installed.hashes:
            raise ModelError("the model has changed since it was set up", path=model_folder())
        load_model(model_folder(), installed)  # another onnxruntime may not read it
    except ModelError as error:
        error.hint = error.hint if error.hint not in (None, SET_UP) else hint
        raise
    except OSError as error:
        cause = f"the model cannot be read: {error.strerror}"
        raise ModelError(cause, path=error.filename, hint=hint) from error


def _is_set_up() -> bool:
    try:
        check_files()
    except ModelError as error:
        if error.hint != SET_UP:  # the user chose a folder, and may not want a download
            raise
        return False
    return True


def _found(folder: str, places: tuple[str, ...]) -> str:
    for place in places:
        if os.path.isfile(location := os.path.join(folder, place)):
            return location
    raise UsageError(
        f"has no {places[-1]}" if os.path.isdir(folder) else "no such folder",
        path=folder,
        hint="give a folder with a sentence model's tokenizer.json and model.onnx",
    )


def _downloaded(place: str, scratch: str) -> str:
    require_extra("huggingface_hub")
    from huggingface_hub import hf_hub_download  # 0.3 s

    try:
        return hf_hub_download(
            DEFAULT.origin, place, revision=_REVISION, cache_dir=scratch, token=False
        )
    except Exception as error:  # those of its HTTP client too
        raise ModelError(
            f"cannot download {DEFAULT.origin}: {one_line(str(error.__cause__ or error), 200)}",
            hint="check the network, or copy it here and run `gitthreads init --meaning FOLDER`",
        ) from error


def _hashes(folder: str, names: Iterable[str]) -> dict[str, str]:
    hashes = {}
    for name in names:
        with open(os.path.join(folder, name), "rb") as file:
            hashes[name] = file_digest(file, "sha256").hexdigest()
    return hashes


def _prepared(folder: str, origin: str) -> Installed:
    """Check the model, and leave it in the form that loads soonest."""
    is_default = _hashes(folder, _PLACES) == DEFAULT.hashes
    if origin == DEFAULT.origin and not is_default:
        raise ModelError(
            f"the download of {origin} has the wrong SHA-256, and was deleted",
            hint="try again, and check any proxy or mirror (`HF_ENDPOINT`)",
        )
    try:
        model = load_model(folder, Installed(origin, {}))
        installed = model.installed if is_default else measured(model)
    except ModelError as error:
        hint = "give a sentence model in ONNX form, with its tokenizer"
        raise ModelError(error.message.replace(folder, origin), path=origin, hint=hint) from error
    discard(os.path.join(folder, "model.onnx"))
    return installed._replace(hashes=_hashes(folder, ["model.ort", "tokenizer.json"]))


def measured(model: "Model") -> Installed:
    """Models differ in what cosine they give to texts that are alike, and to those that are not."""
    first, second, russian = ([*map(model.embed, texts)] for texts in zip(*_PROBES, strict=True))
    unrelated = fmean(a @ b for i, a in enumerate(first) for j, b in enumerate(second) if i != j)
    paraphrased, translated = (
        fmean(a @ b for a, b in zip(first, others, strict=True)) for others in (second, russian)
    )
    if not paraphrased - unrelated > 0.03:
        raise ModelError("the model does not tell a paraphrase from another sentence")
    scale = (_PARAPHRASED - _UNRELATED) / (paraphrased - unrelated)
    return model.installed._replace(
        scale=scale,
        offset=_UNRELATED - unrelated * scale,
        is_multilingual=translated > (unrelated + paraphrased) / 2,
    )
