"""Loading the model, and with it the libraries of the extra."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from gitthreads.index.index import Index
from gitthreads.recall.meaning.installed import (
    SET_UP,
    Installed,
    ModelError,
    model_folder,
    read_installed,
    require_extra,
)
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.text import one_line

if TYPE_CHECKING:
    from gitthreads.recall.meaning.model import Model
    from gitthreads.recall.meaning.nearness import Nearness
    from gitthreads.recall.meaning.vectors import Vectors

_THREADS = "OPENBLAS_NUM_THREADS"


@contextmanager
def one_thread_for_numpy() -> Iterator[None]:
    """Around its import, when starting the others would add a sixth to a hook's time."""
    is_ours = _THREADS not in os.environ
    os.environ.setdefault(_THREADS, "1")
    try:
        yield
    finally:
        if is_ours:  # a predicate must not inherit it
            os.environ.pop(_THREADS, None)


def load_model(folder: str, installed: Installed) -> "Model":
    require_extra()
    # Or onnxruntime reports its use to its maker over the network. It is read at the import.
    os.environ.update(ORT_DISABLE_TELEMETRY="1")
    try:
        from gitthreads.recall.meaning.tokens import Tokens

        tokens = Tokens(os.path.join(folder, "tokenizer.json"))
        from gitthreads.recall.meaning.model import Model  # 0.1 s

        return Model(folder, installed, tokens)
    except Exception as error:  # the libraries' errors have no other base
        raise ModelError(
            f"the model cannot be loaded: {one_line(str(error), 300)}", hint=SET_UP
        ) from error


def open_vectors(index: Index) -> "Vectors":
    model = _loaded(model_folder(), json.dumps(read_installed()))
    from gitthreads.recall.meaning.vectors import Vectors

    return Vectors(index, model)


def prepare_nearness(
    index: Index, text: str, question: QuestionTerms, seconds: float
) -> Callable[[], "Nearness"]:
    """Embed what is new for at most `seconds`. Call the result inside `Index.query`."""
    vectors = open_vectors(index)
    from gitthreads.recall.meaning.nearness import Nearness

    if not vectors.model.reads(text):
        raise ModelError("the model reads English, and knows too few of these words")
    if seconds:
        vectors.fill(seconds)
    return partial(Nearness, vectors, text, question)


@lru_cache(maxsize=1)
def _loaded(folder: str, installed: str) -> "Model":
    """A server loads it once."""
    if not os.path.isdir(folder):
        raise ModelError("the model is no longer in the cache", path=folder, hint=SET_UP)
    return load_model(folder, Installed(*json.loads(installed)))
