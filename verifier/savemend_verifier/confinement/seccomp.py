"""Has Linux pause each system call that would change a file, until it is answered. See seccomp_unotify(2)."""

import ctypes
import errno
import os
import platform
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from savemend_verifier.confinement.syscalls import give_up_new_privileges, syscall
from savemend_verifier.probe.mirror.links import UNWATCHED
from savemend_verifier.probe.mirror.overlay import WRITING_FLAGS, Use


class Operand(NamedTuple):
    """Which of a call's arguments name a file."""

    folder: int | None  # a descriptor, in place of the working directory
    path: int | None
    use: Use | None  # None if the flags say, which are the next argument


class Call(NamedTuple):
    x86_64: int
    aarch64: int | None
    operands: tuple[Operand, ...]
    escapes_landlock: bool = False
    link_flags: int | None = None  # the argument that can say to change a link, and not its target


CALLS = {
    "open": Call(2, None, (Operand(None, 0, None),)),
    "openat": Call(257, 56, (Operand(0, 1, None),)),
    "creat": Call(85, None, (Operand(None, 0, Use.OVERWRITE),)),
    "mkdir": Call(83, None, (Operand(None, 0, Use.CREATE),)),
    "mkdirat": Call(258, 34, (Operand(0, 1, Use.CREATE),)),
    "mknod": Call(133, None, (Operand(None, 0, Use.CREATE),)),
    "mknodat": Call(259, 33, (Operand(0, 1, Use.CREATE),)),
    "symlink": Call(88, None, (Operand(None, 1, Use.CREATE),)),
    "symlinkat": Call(266, 36, (Operand(1, 2, Use.CREATE),)),
    "link": Call(86, None, (Operand(None, 0, Use.REMOVE), Operand(None, 1, Use.CREATE))),
    "linkat": Call(265, 37, (Operand(0, 1, Use.REMOVE), Operand(2, 3, Use.CREATE))),
    "unlink": Call(87, None, (Operand(None, 0, Use.REMOVE),)),
    "unlinkat": Call(263, 35, (Operand(0, 1, Use.REMOVE),)),
    "rmdir": Call(84, None, (Operand(None, 0, Use.REPLACE),)),
    "rename": Call(82, None, (Operand(None, 0, Use.REMOVE), Operand(None, 1, Use.REPLACE))),
    "renameat": Call(264, 38, (Operand(0, 1, Use.REMOVE), Operand(2, 3, Use.REPLACE))),
    "renameat2": Call(316, 276, (Operand(0, 1, Use.REMOVE), Operand(2, 3, Use.REPLACE))),
    "chdir": Call(80, 49, (Operand(None, 0, Use.FILL),)),  # or a shell would leave the mirror through a stand-in
    "truncate": Call(76, 45, (Operand(None, 0, Use.UPDATE),), escapes_landlock=True),
    "chmod": Call(90, None, (Operand(None, 0, Use.UPDATE),), escapes_landlock=True),
    "fchmod": Call(91, 52, (Operand(0, None, Use.UPDATE),), escapes_landlock=True),
    "fchmodat": Call(268, 53, (Operand(0, 1, Use.UPDATE),), escapes_landlock=True),
    "fchmodat2": Call(452, 452, (Operand(0, 1, Use.UPDATE),), escapes_landlock=True, link_flags=3),
    "chown": Call(92, None, (Operand(None, 0, Use.UPDATE),), escapes_landlock=True),
    "lchown": Call(94, None, (Operand(None, 0, Use.REMOVE),), escapes_landlock=True),
    "fchown": Call(93, 55, (Operand(0, None, Use.UPDATE),), escapes_landlock=True),
    "fchownat": Call(260, 54, (Operand(0, 1, Use.UPDATE),), escapes_landlock=True, link_flags=4),
}
# For each processor: how the kernel names it, and the number of seccomp(2).
MACHINES = {"x86_64": (0xC000003E, 317), "aarch64": (0xC00000B7, 277)}

LOAD, JUMP_IF_EQUAL, JUMP_IF_ANY_BIT, RETURN = 0x20, 0x15, 0x45, 0x06
NUMBER_AT, MACHINE_AT, ARGUMENTS_AT = 0, 4, 16
ALLOW, NOTIFY = 0x7FFF0000, 0x7FC00000
SET_FILTER, NEW_LISTENER, UNINTERRUPTED = 1, 1 << 3, 1 << 5
RECEIVE, SEND, CONTINUE = 0xC0502100, 0xC0182101, 1
NOTIFICATION = struct.Struct("QIIiIQ6Q")
AT_FDCWD, AT_SYMLINK_NOFOLLOW = -100, 0x100
OWN_DESCRIPTOR = re.compile(r"/(?:proc/self|dev)/fd/(\d+)")
PATH_MAX = 4096


@dataclass(frozen=True)
class Paused:
    """A call that is waiting for its answer."""

    id: int
    pid: int
    call: Call
    arguments: tuple[int, ...]

    def targets(self) -> Iterator[tuple[str, Use]]:
        """The absolute paths that it names."""
        for folder, path, use in self.call.operands:
            name = "" if path is None else self._text(self.arguments[path])
            if self.call.link_flags and self.arguments[self.call.link_flags] & AT_SYMLINK_NOFOLLOW:
                use = Use.REMOVE
            if own := OWN_DESCRIPTOR.fullmatch(name):
                name = os.readlink(f"/proc/{self.pid}/fd/{own[1]}")
            elif not os.path.isabs(name):
                descriptor = AT_FDCWD if folder is None else _as_int(self.arguments[folder])
                start = os.readlink(f"/proc/{self.pid}/" + ("cwd" if descriptor == AT_FDCWD else f"fd/{descriptor}"))
                name = os.path.join(start, name) if name else start
            if os.path.isabs(name) and not name.endswith(" (deleted)"):  # else it is a pipe, or has no name
                yield name, use or Use.of_flags(self.arguments[(path or 0) + 1])

    def _text(self, address: int) -> str:
        memory = os.open(f"/proc/{self.pid}/mem", os.O_RDONLY)
        try:
            return os.fsdecode(os.pread(memory, PATH_MAX, address).partition(b"\0")[0])
        finally:
            os.close(memory)


class Listener:
    def __init__(self) -> None:
        """Pause the calls of this thread and of all that it starts. Another thread must answer them."""
        machine = platform.machine()
        if machine not in MACHINES:
            raise OSError(errno.ENOSYS, f"the system calls of {machine} are not known")
        self._calls = {number: call for call in CALLS.values() if (number := getattr(call, machine)) is not None}
        kernels_name, seccomp = MACHINES[machine]
        steps = list(self._filter(kernels_name))
        program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        give_up_new_privileges()
        header = struct.pack("HP", len(steps), ctypes.addressof(program))
        self.descriptor = syscall(seccomp, SET_FILTER, NEW_LISTENER | UNINTERRUPTED, header)

    def receive(self) -> Paused:
        message = bytearray(NOTIFICATION.size)
        self._ask(RECEIVE, message)
        call_id, pid, _, number, _, _, *arguments = NOTIFICATION.unpack(message)
        return Paused(call_id, pid, self._calls[number], tuple(arguments))

    def answer(self, paused: Paused, error: int) -> None:
        """With no error, the call goes on, to Landlock."""
        self._ask(SEND, bytearray(struct.pack("QqiI", paused.id, 0, -error, 0 if error else CONTINUE)))

    def close(self) -> None:
        os.close(self.descriptor)

    def _ask(self, request: int, message: bytearray) -> None:
        import fcntl  # Windows lacks it, and must get as far as its refusal

        fcntl.ioctl(self.descriptor, request, message)

    def _filter(self, machine: int) -> Iterator[tuple[int, int, int, int]]:
        """A BPF program. Each step is an operation, the steps to skip if it holds and if not, and a value."""
        yield LOAD, 0, 0, MACHINE_AT
        yield JUMP_IF_EQUAL, 1, 0, machine
        yield RETURN, 0, 0, ALLOW
        yield LOAD, 0, 0, NUMBER_AT
        for number, call in self._calls.items():
            _, path, use = call.operands[0]
            steps = [(RETURN, 0, 0, NOTIFY)]
            if use is None:  # reading is far more common, and costs nothing
                flags = (LOAD, 0, 0, ARGUMENTS_AT + 8 * ((path or 0) + 1))
                steps = [flags, (JUMP_IF_ANY_BIT, 0, 1, WRITING_FLAGS), *steps, (RETURN, 0, 0, ALLOW)]
            elif call is CALLS["symlinkat"]:
                folder = (LOAD, 0, 0, ARGUMENTS_AT + 8)
                steps = [folder, (JUMP_IF_EQUAL, 1, 0, UNWATCHED), *steps, (RETURN, 0, 0, ALLOW)]
            yield JUMP_IF_EQUAL, 0, len(steps), number
            yield from steps
        yield RETURN, 0, 0, ALLOW


def _as_int(register: int) -> int:
    return ctypes.c_int(register).value
