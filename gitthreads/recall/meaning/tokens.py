"""A model's tokenizer. It compiles in the background, while the other libraries are imported."""

from contextlib import suppress
from functools import cached_property
from threading import Thread

from tokenizers import CompiledTokenizer, Tokenizer, Truncation

_MOST_TOKENS = 128


class Tokens:
    def __init__(self, location: str) -> None:
        self._source = Tokenizer.from_file(location)
        self._compiling = Thread(target=self._compile)
        self._compiling.start()

    def of(self, text: str, *, with_marks: bool = True) -> list[int]:
        """The ids of the text's start. The marks are those that a model expects around it."""
        self._compiling.join()
        return self._compiled.encode(
            text, add_special_tokens=with_marks, padding=None, truncation=Truncation(_MOST_TOKENS)
        ).ids

    @cached_property
    def _compiled(self) -> CompiledTokenizer:
        return self._source.compile()

    def _compile(self) -> None:
        with suppress(ValueError):  # `of` raises it again
            _ = self._compiled
