"""Turning a text into a vector, with a sentence model in ONNX form."""

import os
import re

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from gitthreads.recall.meaning.installed import SET_UP, Installed, ModelError
from gitthreads.recall.meaning.tokens import Tokens
from gitthreads.recall.ranking.grammar import without_grammar
from gitthreads.recall.ranking.vocabulary import EVERYDAY_WORDS, STOP_WORDS
from gitthreads.text import composed

Floats = NDArray[np.float32]

_ENGLISH = STOP_WORDS | {*EVERYDAY_WORDS}
_CHARACTERS = 2000
# Four letters or more, and no identifier: short words are in every vocabulary, and names in none.
_PLAIN_WORD = r"(?<![\w./-])[^\W\d_][^\W\d_A-Z]{3,}(?![\w/-]|\.\w)"


class Model:
    def __init__(self, folder: str, installed: Installed, tokens: Tokens) -> None:
        """If the folder has only `model.onnx`, `model.ort` is made from it."""
        self.installed, self._tokens = installed, tokens
        # onnxruntime's own format is optimised already, and loads in a sixth of the time.
        location, options = os.path.join(folder, "model.ort"), onnxruntime.SessionOptions()
        levels = onnxruntime.GraphOptimizationLevel
        if os.path.exists(source := os.path.join(folder, "model.onnx")):
            options.optimized_model_filepath, location = location, source
            options.graph_optimization_level = levels.ORT_ENABLE_EXTENDED  # for any processor
        else:
            options.graph_optimization_level = levels.ORT_DISABLE_ALL
            for name in ("use_memory_mapped_ort_model", "use_ort_model_bytes_for_initializers"):
                options.add_session_config_entry(f"session.{name}", "1")
        options.intra_op_num_threads = 1  # more only spin, for texts this short
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            location, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, text: str) -> Floats:
        """Of length 1. One at a time, since in a quantised batch the texts affect each other."""
        text = text[:_CHARACTERS].encode(errors="replace").decode()
        try:
            ids = np.array([self._tokens.of(text)], np.int64)
            given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            output = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        except Exception as error:  # the libraries' errors have no other base
            raise ModelError(f"the model failed: {error}", hint=SET_UP) from error
        return unit(output.reshape(-1, output.shape[-1]).mean(axis=0, dtype=np.float32))

    def similarity(self, these: Floats, those: Floats) -> Floats:
        """The cosine of each with each, as the default model would give it."""
        return these @ those.T * np.float32(self.installed.scale) + np.float32(
            self.installed.offset
        )

    def reads(self, text: str) -> bool:
        """To an English model, any two texts in another language are alike."""
        text = composed(text[:_CHARACTERS].encode(errors="replace").decode())
        if self.installed.is_multilingual:
            return True
        if without_grammar(text)[0] != text:
            return False
        if text.isascii() and not _ENGLISH.isdisjoint(text.lower().split()):
            return True
        words = re.findall(_PLAIN_WORD, text)
        known = sum(
            one.isascii() and len(self._tokens.of(one, with_marks=False)) == 1 for one in words
        )
        return 2 * known >= len(words)


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-9)[..., None]
    return scaled
