"""Which of many texts contain a word."""

import re
from collections import defaultdict
from pathlib import Path

# One search reads all the text, and a table of words costs about this many searches to build.
_SEARCHES_BEFORE_TABLE = 35
_STEM = 8  # the names in one file tend to start alike, and those share a search
_NOT_WORD = bytes(byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else ord(" ") for byte in range(256))


class WordSearch:
    def __init__(self, texts: dict[Path, str]) -> None:
        self._texts = texts
        self._found: dict[tuple[str, str | None], list[Path]] = {}
        self._with_stem: dict[str, list[Path]] = {}
        self._table: dict[bytes, list[Path]] | None = None

    def find(self, word: str, pattern: str | None = None) -> list[Path]:
        """The texts that contain `word` as a whole word and, if it is given, match `pattern`."""
        if (word, pattern) not in self._found:
            if pattern is None:
                self._found[word, None] = self._search(word)
            else:
                self._found[word, pattern] = [path for path in self.find(word) if re.search(pattern, self._texts[path])]
        return self._found[word, pattern]

    def table(self) -> dict[bytes, list[Path]]:
        if self._table is None:
            self._table = defaultdict(list)
            for path, text in self._texts.items():
                for word in set(text.encode(errors="replace").translate(_NOT_WORD).split()):
                    self._table[word].append(path)
        return self._table

    def _search(self, word: str) -> list[Path]:
        stem, texts = word[:_STEM], self._texts
        if self._table is not None or len(self._with_stem) >= _SEARCHES_BEFORE_TABLE:
            return self.table().get(word.encode(), [])
        if stem not in self._with_stem:
            self._with_stem[stem] = [path for path, text in texts.items() if stem in text]
        # With the word first, the search runs at the speed of a plain `find`.
        whole = re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w)")
        return [path for path in self._with_stem[stem] if word in texts[path] and whole.search(texts[path])]
