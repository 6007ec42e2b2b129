"""Changes a folder in the ways that training scripts do, and prints all that it then sees there."""

import bz2
import concurrent.futures
import contextlib
import csv
import glob
import gzip
import hashlib
import importlib
import logging.handlers
import multiprocessing
import os
import pickle
import shelve
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import h5py
import numpy as np

TEXTS = "a b c d e f g run.log old/x old/deep/y keep/x keep/deep/y moved/deep/y many/deep/y"


def lay_out(top):
    for name in TEXTS.split():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f"earlier {name}\n")
    (top / "empty").mkdir()
    (top / "latest").symlink_to("keep")
    (top / "best").symlink_to(top / "keep/x")
    np.save(top / "array.npy", np.zeros(2))
    with h5py.File(top / "table.h5", "w") as file:
        file["earlier"] = 1
    database = sqlite3.connect(top / "runs.db")
    database.executescript("pragma journal_mode=wal; create table runs (loss); insert into runs values (1)")
    os._exit(0)  # leaves the row in the write-ahead log


def text_files(top):
    (top / "a").write_text("new")
    with open(top / "b", "a") as file:
        csv.writer(file).writerow([1, 2])
    with open(top / "c", "r+") as file:
        file.write("EAR")
    os.truncate(top / "d", 3)
    (top / "e").chmod(0o600)
    (top / "touched").touch()
    (top / "latest/through-link").write_text("new")
    (top / "best").write_text("better")
    handler = logging.handlers.RotatingFileHandler(top / "run.log", maxBytes=30, backupCount=2)
    for number in range(3):
        handler.emit(logging.makeLogRecord({"msg": f"step {number} is done"}))
    handler.close()


def moves(top):
    shutil.move(top / "f", top / "keep/f")
    shutil.move(top / "moved", top / "keep/moved")
    (top / "keep/moved/deep/y").write_text("changed after the move")
    with tempfile.NamedTemporaryFile("w", dir=top, delete=False) as file:
        file.write("atomic")
    os.replace(file.name, top / "g")
    with tempfile.NamedTemporaryFile(dir=top), tempfile.TemporaryDirectory(dir=top):
        pass
    shutil.rmtree(top / "old")
    (top / "old/deep").mkdir(parents=True)
    (top / "empty").rmdir()
    shutil.copytree(top / "keep", top / "copy")
    os.link(top / "keep/deep/y", top / "hard")
    (top / "hard").write_text("under both names")
    (top / "latest").unlink()
    (top / "latest").symlink_to("copy")


def refusals(top):
    attempts = [(top / "many").unlink, (top / "many").rmdir, (top / "many").mkdir, (top / "f").unlink]
    attempts += [(top / name).touch for name in ("no/such", "no/../such", "many/deep/y/below")]
    for attempt in (*attempts, lambda: open(top / "many/deep/y", "x")):  # noqa: SIM115
        try:
            attempt()
        except OSError as error:
            print(error.strerror)


def libraries(top):
    np.load(top / "array.npy", mmap_mode="r+")[0] = 7
    np.savez(top / "keep/arrays", np.load(top / "array.npy"))
    print(np.load(top / "keep/arrays.npz")["arr_0"])
    with h5py.File(top / "table.h5", "a") as file:
        file["later"] = 2
    with h5py.File(top / "table.h5") as file:
        print(list(file))
    with contextlib.closing(sqlite3.connect(top / "runs.db")) as database, database:
        database.execute("insert into runs values (2)")
    with contextlib.closing(sqlite3.connect(f"file:{top}/runs.db?mode=ro", uri=True)) as database:
        print(database.execute("select * from runs").fetchall())
    for module in (gzip, bz2):
        with module.open(top / f"{module.__name__}.bin", "wb") as file:
            pickle.dump("packed", file)
        with module.open(top / f"{module.__name__}.bin") as file:
            print(pickle.load(file))
    with shelve.open(str(top / "shelf")) as shelf:
        shelf["key"] = "value"
    with shelve.open(str(top / "shelf"), "r") as shelf:
        print(dict(shelf))
    with tarfile.open(top / "many.tar", "w") as archive:
        archive.add(top / "many", "from-tar")
    shutil.unpack_archive(top / "many.tar", top)
    with zipfile.ZipFile(shutil.make_archive(str(top / "many"), "zip", top / "many")) as archive:
        archive.extractall(top / "from-zip")
    (top / "generated.py").write_text("VALUE = 3")
    sys.path.append(str(top))
    sys.dont_write_bytecode = True
    print(importlib.import_module("generated").VALUE)


def write_part(path):
    path.write_text(path.name)


def other_processes(top):
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        pool.map(write_part, [top / f"many/deep/process-{number}" for number in range(4)])
    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        list(threads.map(write_part, [top / f"keep/moved/thread-{number}" for number in range(8)]))
    subprocess.run(["cp", top / "a", top / "keep/by-cp"], check=True)
    print(subprocess.run(["cut", "-d", "/", "-f", "2"], input=b"one/two", capture_output=True).stdout)
    assert os.system(f"cat {top}/a {top}/g > {top}/by-shell") == 0


def show(top):
    for path in sorted(top.rglob("*")):
        is_text = path.is_file() and not path.suffix and path.name != "shelf"
        content = hashlib.sha256(path.read_bytes()).hexdigest()[:8] if is_text else ""
        print(path.relative_to(top), oct(path.lstat().st_mode), content)
    print(sum(len(names) for _, _, names in os.walk(top)), len(glob.glob(f"{top}/*/deep/*")))


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    if sys.argv[1] == "lay-out":
        lay_out(folder)
    for step in (text_files, moves, refusals, libraries, other_processes, show):
        step(folder)
