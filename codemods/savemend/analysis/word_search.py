"""Which of many texts contain a word."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from savemend.analysis import substrings

# One search reads all the text, and a table of words costs about this many searches to build.
_SEARCHES_BEFORE_TABLE = 120
_STEM = 5  # the names in one file tend to start alike, and those share a pass over the project
_NOT_WORD = bytes(byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else ord(" ") for byte in range(256))


class WordSearch:
    def __init__(self, texts: dict[Path, str]) -> None:
        self._texts = texts
        self._mentioning: dict[tuple[str, str | None], list[Path]] = {}
        self._containing: dict[tuple[str, str | None], list[Path]] = {}
        self._texts_searched = 0
        self._table: dict[bytes, list[Path]] | None = None

    def mentioning(self, word: str, pattern: str | None = None) -> list[Path]:
        """The texts that contain `word` as a whole word and, if it is given, match `pattern`."""
        if (word, pattern) not in self._mentioning:
            found = self._matching(self.mentioning(word), pattern) if pattern else self._with_word(word)
            self._mentioning[word, pattern] = found
        return self._mentioning[word, pattern]

    def containing(self, part: str, pattern: str | None = None) -> list[Path]:
        """The same for any string, even within a word."""
        if (part, pattern) not in self._containing:
            found = self._matching(self.containing(part), pattern) if pattern else self._with_part(part)
            self._containing[part, pattern] = found
        return self._containing[part, pattern]

    def table(self) -> dict[bytes, list[Path]]:
        if self._table is None:
            self._table = defaultdict(list)
            for path, text in self._texts.items():
                for word in set(text.encode(errors="replace").translate(_NOT_WORD).split()):
                    self._table[word].append(path)
        return self._table

    def _with_word(self, word: str) -> list[Path]:
        if self._table is not None or self._texts_searched >= _SEARCHES_BEFORE_TABLE * len(self._texts):
            return self.table().get(word.encode(), [])
        return [path for path in self.containing(word) if substrings.has_word(self._texts[path], word)]

    def _matching(self, paths: list[Path], pattern: str) -> list[Path]:
        return [path for path in paths if re.search(pattern, self._texts[path])]

    def _with_part(self, part: str) -> list[Path]:
        # An ASCII copy has lost what an accent would match, and has question marks that its original lacks.
        is_plain = part.isascii() and "?" not in part
        texts = self._ascii_copies if is_plain else self._texts
        contains = substrings.ascii_contains if is_plain else str.__contains__
        suspects = [(p, texts[p]) for p in self.containing(part[:_STEM])] if len(part) > _STEM else texts.items()
        self._texts_searched += len(suspects)
        return [path for path, text in suspects if contains(text, part)]

    @cached_property
    def _ascii_copies(self) -> dict[Path, str]:
        texts = self._texts.items()
        return {path: text if text.isascii() else text.encode("ascii", "replace").decode() for path, text in texts}
