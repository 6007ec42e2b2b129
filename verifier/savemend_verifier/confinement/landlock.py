"""Linux's Landlock, which needs no privilege. See landlock(7)."""

import os
import struct
from collections.abc import Iterable
from pathlib import Path

from savemend_verifier.confinement.syscalls import give_up_new_privileges, syscall

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = RULE_FOR_PATH = 1
WRITE_FILE, TRUNCATE = 1 << 1, 1 << 14
CHANGE_FOLDER = sum(1 << bit for bit in range(4, 14))  # remove, make and move entries of each kind


def version() -> int:
    return syscall(CREATE_RULESET, None, 0, ASK_VERSION)


def restrict_thread(writable: Iterable[Path], devices: Iterable[Path]) -> None:
    """From now on this thread, and all that it starts, can change only `writable` and write only to `devices`."""
    content = WRITE_FILE | (TRUNCATE if version() >= 3 else 0)
    everything = content | CHANGE_FOLDER
    rules = [(path, everything if path.is_dir() else content) for path in writable]
    ruleset = syscall(CREATE_RULESET, struct.pack("Q", everything), 8, 0)
    try:
        for path, rights in (*rules, *((device, content) for device in devices)):
            descriptor = os.open(path, os.O_PATH)
            try:
                syscall(ADD_RULE, ruleset, RULE_FOR_PATH, struct.pack("=Qi", rights, descriptor), 0)
            finally:
                os.close(descriptor)
        give_up_new_privileges()
        syscall(RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)
