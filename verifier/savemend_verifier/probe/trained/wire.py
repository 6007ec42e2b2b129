"""Reads the fields of a protocol buffer, whose schema only TensorFlow has."""

from __future__ import annotations

from typing import Any, Iterator

_FIXED_SIZES = {1: 8, 5: 4}


def fields(message: bytes, *numbers: int) -> Iterator[Any]:
    """The values of a field, or with more numbers, of a field within it. Raises ValueError for a damaged message."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        value: Any
        if tag & 7 == 0:
            value, position = _varint(message, position)
        else:
            size, start = _varint(message, position) if tag & 7 == 2 else (_FIXED_SIZES.get(tag & 7), position)
            if size is None or start + size > len(message):
                raise ValueError("it is cut short, or is no protocol buffer")
            value, position = message[start : start + size], start + size
        if tag >> 3 == numbers[0]:
            yield from fields(value, *numbers[1:]) if numbers[1:] else [value]


def _varint(message: bytes, start: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    raise ValueError("it is cut short, or is no protocol buffer")
