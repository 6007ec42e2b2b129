"""The fingerprint of a line that GitHub's code scanning goes by. Its upload action warns of any other."""

import re
from array import array
from collections import Counter

_WINDOW = 100  # UTF-16 units from the line's start, without blanks
_FACTOR = 37
_END = 0xFFFF


def line_hashes(content: bytes) -> list[str]:
    lines = re.split(r"\r\n?|\n", content.decode(errors="replace"))
    units, starts = array("H"), []
    for line in lines:
        starts.append(len(units))
        units.extend(array("H", (re.sub(r"[ \t]", "", line) + "\n").encode("utf-16")[2:]))
    units[-1] = _END
    units.extend([0] * _WINDOW)
    powers = [pow(_FACTOR, _WINDOW - 1 - place, 2**64) for place in range(_WINDOW)]
    seen: Counter[int] = Counter()
    hashes = []
    for start in starts:
        value = sum(map(int.__mul__, units[start : start + _WINDOW], powers)) % 2**64
        seen[value] += 1
        hashes.append(f"{value:x}:{seen[value]}")
    return hashes
