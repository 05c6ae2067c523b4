"""Turning a text into a vector, with a sentence model in ONNX form."""

import os
import re
from contextlib import suppress
from threading import Thread

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from gitthreads.recall.meaning.installed import SET_UP, Installed, ModelError
from gitthreads.recall.ranking.grammar import without_grammar
from gitthreads.recall.ranking.vocabulary import EVERYDAY_WORDS, STOP_WORDS
from gitthreads.text import composed

Floats = NDArray[np.float32]

_ENGLISH = STOP_WORDS | {*EVERYDAY_WORDS}
_TOKENS = 128
_CHARACTERS = 2000
# Four letters or more, and no identifier: short words are in every vocabulary, and names in none.
_PLAIN_WORD = r"(?<![\w./-])[^\W\d_][^\W\d_A-Z]{3,}(?![\w/-]|\.\w)"


class Model:
    def __init__(self, folder: str, installed: Installed) -> None:
        self.installed = installed
        # Compiling the tokenizer takes as long as loading the model, and can be done meanwhile.
        tokenizer, compiled = Tokenizer.from_file(os.path.join(folder, "tokenizer.json")), []

        def compile_tokenizer() -> None:
            with suppress(ValueError):  # it is raised again below
                compiled.append(tokenizer.compile())

        (compiling := Thread(target=compile_tokenizer)).start()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more only spin, for texts this short
        # To optimise takes as long as it saves on fifty texts.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            os.path.join(folder, "model.onnx"), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        compiling.join()
        self._tokenizer = compiled[0] if compiled else tokenizer.compile()

    def embed(self, text: str) -> Floats:
        """Of length 1. One at a time, since in a quantised batch the texts affect each other."""
        text = text[:_CHARACTERS].encode(errors="replace").decode()
        try:
            tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(_TOKENS))
            ids = np.array([tokens.ids], np.int64)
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
        text = composed(text[:_CHARACTERS])
        if self.installed.is_multilingual:
            return True
        if without_grammar(text) != text:
            return False
        if text.isascii() and not _ENGLISH.isdisjoint(text.lower().split()):
            return True
        words = re.findall(_PLAIN_WORD, text)
        known = sum(
            len(self._tokenizer.encode(word, add_special_tokens=False, padding=None)) == 1
            for word in words
            if word.isascii()
        )
        return 2 * known >= len(words)


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-9)[..., None]
    return scaled
