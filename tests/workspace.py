"""A user's project in a temporary folder, and the command line run on it."""

import contextlib
import json
import shutil
import subprocess
import textwrap

from click.testing import CliRunner

from savemend_cli.main import main

FAULTY = """\
import tensorflow as tf


class Scale(tf.keras.layers.Layer):
    def build(self, input_shape):
        self.gain = tf.Variable(1.0)  # learnt

    def call(self, inputs):
        return inputs * self.gain
"""
FIXED = FAULTY.replace(
    "tf.Variable(1.0)",
    'self.add_weight(\n            name="gain", shape=(), dtype="float32", initializer="ones"\n        )',
)


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()}


class Workspace:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True)
        (root / "setup.cfg").touch()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def copy(self, folder):
        shutil.copytree(folder, self.root, dirs_exist_ok=True)

    def files(self):
        return {name: data for name, data in files_in(self.root).items() if name != "setup.cfg"}

    def run(self, *arguments, cwd=".", stdin=None):
        with contextlib.chdir(self.root / cwd):
            return CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)

    def report(self, *arguments, **options):
        command, *rest = arguments
        return json.loads(self.run(command, "--format", "json", *rest, **options).stdout)

    def found(self, *arguments, **options):
        """The paths of the findings of `check`."""
        return [finding["path"] for finding in self.report("check", *arguments, **options)["findings"]]

    def git(self, *arguments, stdin=None, cwd="."):
        return subprocess.run(
            ["git", *arguments], cwd=self.root / cwd, input=stdin, check=True, capture_output=True
        ).stdout
