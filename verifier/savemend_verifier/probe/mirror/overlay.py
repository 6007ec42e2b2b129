"""The whole file system as a run sees it: the real files, with the run's own changes on top.

The mirror repeats `/`. What the run has not changed is a stand-in, often for a whole folder. Before a write, each
stand-in on the way is *owned*: a folder's becomes a folder of stand-ins, and a file's becomes a copy.
All the state is on disk, so the processes of a run and the verifier share it.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import glob
import hashlib
import os
import shutil
import stat
from typing import Iterable, Iterator, NamedTuple

from .links import MARK, add_stand_in, is_under, original_of

SHARED_MEMORY = "/dev/shm"  # unlike the rest of /dev, it holds ordinary files
KERNEL_FOLDERS = ("/dev", "/proc", "/sys")
MOST_LINKS = 40  # as many as Linux follows
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
SAVED_MODEL_FILES = ("saved_model.pb", "fingerprint.pb")


class Use(enum.Enum):
    READ = enum.auto()
    INSPECT = enum.auto()  # looks at an entry without following a link
    LIST = enum.auto()
    CREATE = enum.auto()  # makes a new entry
    UPDATE = enum.auto()  # changes a file and keeps its content
    OVERWRITE = enum.auto()
    REMOVE = enum.auto()  # removes or moves the entry, whatever it is
    REPLACE = enum.auto()  # the same, by a call that treats a folder otherwise than a link
    FILL = enum.auto()  # writes files into a folder
    SAVE = enum.auto()
    CHECKPOINT = enum.auto()  # a save to the files that start with this name

    @classmethod
    def of_flags(cls, flags: int) -> Use:
        if flags & os.O_CREAT and flags & os.O_EXCL:
            return cls.CREATE
        return cls.OVERWRITE if flags & os.O_TRUNC else cls.UPDATE if flags & WRITING_FLAGS else cls.READ


READING = (Use.READ, Use.INSPECT, Use.LIST)
ON_THE_LINK = (Use.INSPECT, Use.CREATE, Use.REMOVE, Use.REPLACE)


class Location(NamedTuple):
    name: str  # absolute, through no link, and without the mirror's prefix
    place: str  # where it is on disk
    is_direct: bool = False  # writes go to the real place


class Overlay:
    def __init__(self, mirror: str, root: str, scratch: str, allowed: Iterable[str]) -> None:
        self.mirror = mirror
        self.workshop = mirror + "-workshop"
        self.direct = (scratch, *allowed)
        self._root = root
        self.scratch = scratch

    def redirect(self, name: str, use: Use) -> str:
        """Make a path ready for this use, and give the path to use: the same name, if that leads there."""
        path = name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
        follow = use not in ON_THE_LINK
        found = entry = self.locate(path, follow=False)
        is_link = follow and os.path.islink(entry.place)
        if is_link:
            found = self.locate(path)
        if not found.is_direct:
            found = self._prepare(found, use)
        if use is Use.INSPECT:
            return name if found.place == path else found.place
        target = self._spell(found)
        if path == target or (path == self.mirror + found.name and not found.is_direct):
            return name
        reached = destination(target, follow)
        if destination(path, follow) == reached:
            return name
        # A link's own name can matter: it tells a file's format, and a Python its environment.
        return self._spell(entry) if is_link and destination(self._spell(entry), follow) == reached else target

    def locate(self, path: str, follow: bool = True) -> Location:
        """Walk an absolute path as the kernel would, if the run's changes were real."""
        path = path[len(self.mirror) :] if is_under(path, self.mirror) else path
        if is_under(path, self._root):  # most paths are, and the way there doesn't change
            trail = self._walk(list(self._trail_to_root), path[len(self._root) :], follow)
        else:
            trail = self._walk(self._trail_to_root[:1], path, follow)
        return trail[-1] if trail[-1].name else trail[-1]._replace(name="/", place=trail[-1].place + "/")

    @functools.cached_property
    def _trail_to_root(self) -> list[Location]:
        is_direct = "/" in self.direct
        return self._walk([Location("", "" if is_direct else self.mirror, is_direct)], self._root, follow=True)

    def _walk(self, trail: list[Location], path: str, follow: bool) -> list[Location]:
        """`trail` is each folder from the top to where the walk starts, and then to where it ends."""
        pending = self._parts(path)
        links = 0
        while pending:
            part, parent = pending.pop(), trail[-1]
            name = f"{parent.name}/{part}"
            if part == "..":
                if not os.path.isdir(parent.place or "/"):
                    return [
                        Location(f"{parent.place}/..", f"{parent.place}/..", is_direct=True)
                    ]  # any call fails on it
                trail[:] = trail[:-1] or trail
                continue
            if name == self.mirror:
                del trail[1:]
                continue
            if name in KERNEL_FOLDERS and (name, pending[-1:]) != ("/dev", ["shm"]):
                whole = "/".join([name, *reversed(pending)])
                return [Location(whole, whole, is_direct=True)]
            if name == self._root:
                here = Location(name, self.mirror + name)
            elif name in self.direct:
                here = Location(name, name, is_direct=True)
            else:
                here = Location(name, f"{parent.place}/{part}", parent.is_direct)
            target = self._read_link(here)
            if target.startswith(MARK):
                trail.append(here._replace(place=target[len(MARK) - 1 :]))
            elif target and (follow or pending) and links < MOST_LINKS:
                links += 1
                pending += self._parts(target)
                if os.path.isabs(target):
                    del trail[1:]
            else:
                trail.append(here)
        return trail

    def link_entries(self, name: str, source: str, folder: str) -> None:
        """Give `folder`, which is to be the mirror's `name`, a stand-in for each entry of `source` that it lacks."""
        entries = _entries(source)
        for entry in entries - _entries(folder):
            if os.path.join(source, entry) != self.scratch:
                add_stand_in(os.path.join(source, entry), os.path.join(folder, entry), self.mirror)
        if source == name:
            self._record(name, entries)

    def _parts(self, path: str) -> list[str]:
        """Last first."""
        path = path[len(self.mirror) :] if is_under(path, self.mirror) else path
        return [part for part in reversed(path.split("/")) if part not in ("", ".")]

    def _spell(self, found: Location) -> str:
        return found.name if found.place == found.name else self.mirror + found.name

    def _read_link(self, here: Location) -> str:
        try:
            return os.readlink(here.place)
        except FileNotFoundError:
            if here.place != self.mirror + here.name or not os.path.lexists(here.name):
                return ""
        except OSError:
            return ""
        folder, entry = os.path.split(here.name)
        self._catch_up(folder, {entry})
        return os.readlink(here.place) if os.path.islink(here.place) else ""

    def _prepare(self, found: Location, use: Use) -> Location:
        name, path = found.name, self.mirror + found.name
        if use is Use.LIST and found.place == path:
            self._catch_up(name, _entries(name))
        if use in READING:
            return found
        # Such a call fails by itself, and is common enough to spare the work.
        if use in (Use.CREATE, Use.REMOVE) and os.path.lexists(found.place) == (use is Use.CREATE):
            return found
        if found.place != path:
            parts = name.split("/")
            for end in range(2, len(parts)):
                self._own_folder("/".join(parts[:end]))
        if use not in (Use.CREATE, Use.REMOVE):
            self._own_folder(name)
        if use in (Use.UPDATE, Use.OVERWRITE, Use.SAVE):
            self._own_file(path, keep_content=use is Use.UPDATE)
        # TensorFlow writes these from C++.
        if use is Use.CHECKPOINT:
            for file in (f"{path}.index", *glob.glob(f"{glob.escape(path)}.data-*")):
                self._own_file(file, keep_content=False)
        if use is Use.SAVE and os.path.isdir(path):
            for file in SAVED_MODEL_FILES:
                self._own_file(os.path.join(path, file), keep_content=False)
            self.redirect(os.path.join(path, "variables", "variables"), Use.CHECKPOINT)
            self.redirect(os.path.join(path, "assets"), Use.FILL)
        return Location(name, path)

    def _own_folder(self, name: str) -> None:
        path = self.mirror + name
        source = original_of(path)
        if source is None or not os.path.isdir(source):
            return
        made, replaced = self._new_name(), self._new_name()
        os.mkdir(made)
        os.chmod(made, stat.S_IMODE(os.stat(source).st_mode) | stat.S_IRWXU)
        self.link_entries(name, source, made)
        with self._lock():
            if original_of(path) == source:  # else another process was first
                os.rename(path, replaced)
                os.rename(made, path)

    def _own_file(self, path: str, keep_content: bool) -> None:
        source = original_of(path)
        if source is None or not os.path.isfile(source):
            return
        made = self._new_name()
        shutil.copyfile(source if keep_content else os.devnull, made)
        shutil.copystat(source, made)
        with self._lock():
            if original_of(path) == source:
                os.rename(made, path)

    def _catch_up(self, name: str, entries: set[str]) -> None:
        """Link the real entries that an owned folder never had. Those that it had and lacks, the run removed."""
        with self._lock():
            try:
                with open(self._ledger(name), "rb") as ledger:
                    new = entries - set(os.fsdecode(ledger.read()).split("/"))
            except FileNotFoundError:  # the folder is a copy, or the run's own
                return
            if new and os.path.isdir(self.mirror + name) and not os.path.islink(self.mirror + name):
                for source in (os.path.join(name, entry) for entry in new):
                    if not os.path.lexists(self.mirror + source):
                        made = self._new_name()
                        add_stand_in(source, made, self.mirror)
                        os.rename(made, self.mirror + source)
                self._record(name, new)

    def _record(self, name: str, entries: set[str]) -> None:
        with open(self._ledger(name), "ab") as ledger:
            ledger.write(os.fsencode("".join(f"{entry}/" for entry in entries)))

    def _ledger(self, name: str) -> str:
        return os.path.join(self.workshop, hashlib.sha256(os.fsencode(name)).hexdigest())

    def _new_name(self) -> str:
        return os.path.join(self.workshop, os.urandom(12).hex())

    @contextlib.contextmanager
    def _lock(self) -> Iterator[None]:
        """Each write under the lock must name the workshop: the verifier's watcher may take it for any other."""
        import fcntl

        descriptor = os.open(self.workshop, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if another thread has forked
            os.close(descriptor)


def destination(path: str, follow: bool) -> str:
    """Where the kernel takes an absolute path."""
    folder, name = os.path.split(path.rstrip("/") or "/")
    return os.path.realpath(path) if follow or name in (".", "..") else os.path.join(os.path.realpath(folder), name)


def _entries(folder: str) -> set[str]:
    try:
        return set(os.listdir(folder))
    except OSError:  # a folder that can be entered but not listed still gives its entries by name
        return set()
