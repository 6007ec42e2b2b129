"""Migrates real Keras 2 releases, and prints how far their models get on Keras 3.

    .venv/bin/python benchmarks/migration.py [RELEASE...] [--keep DIR] [--verbose]

The gates, in order, each model in processes of its own:

  imports, builds  through the release's public API, as migration_cases/drivers/ does it
  tracks weights   every trainable variable that the forward pass reads is in trainable_weights
  same outputs     as the untouched release on Keras 2, given the same weights
  trains           one step of fit()
  saves, reloads   as .keras, in a new process, in safe mode, with no custom_objects, and with equal outputs
  exports, serves  as a SavedModel, in a new process, at another batch size, and with equal outputs

A cell names the first gate that any of the release's models fails. Installs and untouched runs are cached.
vit-keras and keras-lmu give a reference on TensorFlow 2.15 only, not on tf-keras, and vit-keras needs Python 3.11 to
install tensorflow-addons. Exits 1 unless every migrated release passes.
"""

import argparse
import contextlib
import difflib
import hashlib
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measuring import CACHE, SAVEMEND, installed
from migration_cases.releases import DRIVERS, RELEASES, Release
from migration_cases.runtime import Failure, Runtime

TF_2_15 = Path(__file__).parents[1] / ".venv-tf2.15/bin/python"
COLUMNS = ("Release", "Field", "Keras 2", "Untouched", "Migrated", "Lines changed", "Findings left")
SELF_CHECK_ERROR = 0.02  # of each weight's size

Results = dict[str, Failure | None]  # by model


class NotMeasuredError(Exception):
    """Costs one release its row. The arguments are the reason, and the details."""


def copy_sources(release: Release, folder: Path) -> None:
    """The release and its Keras 2 dependencies, as one project."""
    shutil.rmtree(folder, ignore_errors=True)
    for pin in (release.pin, *release.needs):
        left_out = shutil.ignore_patterns("*.dist-info", "*.egg-info", "__pycache__", "tests")
        shutil.copytree(installed(pin), folder, ignore=left_out, dirs_exist_ok=True)
    (folder / "pyproject.toml").touch()  # or savemend would take a project above it for the release's


def cache_folder(release: Release, *runtimes: Runtime) -> Path:
    """Named after all that a run of the untouched release depends on."""
    harness = [DRIVERS.with_name(f"{name}.py") for name in ("gates", "runtime", "samples", "stand_ins", "worker")]
    texts = [path.read_text() for path in (release.driver, *harness)]
    digest = hashlib.sha256(repr((release, texts, [(each.keras, each.packages) for each in runtimes])).encode())
    return CACHE / "migration" / f"{release.name}-{digest.hexdigest()[:12]}"


def job(release: Release, model: str, sources: Path, references: Path, runs: Path) -> dict[str, object]:
    folder = runs / model
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return {
        "driver": release.driver,
        "model": model,
        "path": [sources, *map(installed, release.libraries)],
        "stand_ins": release.stand_ins,
        "reference": references / f"{model}.pickle",
        "folder": folder,
    }


def take_references(release: Release, keras2: Runtime) -> Path:
    """A folder with the untouched sources, and their outputs on Keras 2."""
    folder = cache_folder(release, keras2)
    if not (folder / "complete").exists():
        copy_sources(release, folder / "sources")
        for model in release.models():
            if failure := keras2.run("reference", job(release, model, folder / "sources", folder, folder / "runs")):
                raise NotMeasuredError(f"{model} gives no reference on Keras 2", failure.traceback)
        (folder / "complete").touch()
    return folder


def run_models(release: Release, runtime: Runtime, sources: Path, references: Path, runs: Path) -> Results:
    return {model: runtime.first_failure(job(release, model, sources, references, runs)) for model in release.models()}


def run_untouched(release: Release, runtime: Runtime, references: Path) -> Results:
    runs = references / cache_folder(release, runtime).name
    record = runs / "results.json"
    if record.exists():
        return {model: failure and Failure(*failure) for model, failure in json.loads(record.read_text()).items()}
    results = run_models(release, runtime, references / "sources", references, runs)
    # A process that was killed, or ran out of time, may say more about the machine than about the release.
    if all("Traceback" in failure.traceback for failure in results.values() if failure):
        record.write_text(json.dumps(results))
    return results


def migrate(sources: Path, arguments: Sequence[str]) -> int:
    """Returns how many findings are left, with each file that savemend skipped as one. Logs go beside the sources."""

    def savemend(log: str, *command: str) -> str:
        done = subprocess.run([SAVEMEND, *command, *arguments], cwd=sources, capture_output=True, text=True)
        sources.with_name(log).write_text(done.stdout + (done.stderr if log.endswith(".txt") else ""))
        if done.returncode not in (0, 1):
            raise NotMeasuredError(f"savemend {command[0]} exited {done.returncode}", done.stderr)
        return done.stdout

    savemend("fix.txt", "fix")
    report = json.loads(savemend("findings.json", "check", "--format", "json"))
    return len(report["findings"]) + len(report["skipped"])


def write_patch(before: Path, after: Path, patch: Path) -> str:
    """Returns its size."""
    lines, added, removed = [], 0, 0
    for name in sorted({path.relative_to(root) for root in (before, after) for path in root.rglob("*.py")}):
        old, new = (path.read_bytes().splitlines() if path.exists() else [] for path in (before / name, after / name))
        diff = list(difflib.diff_bytes(difflib.unified_diff, old, new, bytes(name), bytes(name), lineterm=b""))
        added += sum(line.startswith(b"+") for line in diff[2:])
        removed += sum(line.startswith(b"-") for line in diff[2:])
        lines += diff
    patch.write_bytes(b"".join(line + b"\n" for line in lines))
    return f"+{added} -{removed}"


def cell(results: Results) -> str:
    failures = [failure for failure in results.values() if failure]
    if not failures:
        return "passes"
    first = f"fails: {min(failures, key=lambda failure: failure.position).gate}"
    passed = len(results) - len(failures)
    return f"{first} ({passed} of {len(results)} models pass)" if passed else first


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(columns: Sequence[str]) -> None:
    print_row(columns)
    print("|" + "---|" * len(columns))


def benchmark(release: Release, keras2: Runtime, keras3: Runtime, work: Path, options: argparse.Namespace) -> bool:
    references = take_references(release, keras2)
    sources = work / "sources"
    copy_sources(release, sources)
    findings = migrate(sources, shlex.split(options.savemend))
    size = write_patch(references / "sources", sources, work / "changes.diff")
    columns = {
        "Keras 2": run_untouched(release, keras2, references),
        "untouched": run_untouched(release, keras3, references),
        "migrated": run_models(release, keras3, sources, references, work / "runs"),
    }
    print_row([release.title, release.field, *map(cell, columns.values()), size, findings])
    for column in columns if options.verbose > 1 else ["migrated"] if options.verbose else []:
        for model, failure in columns[column].items():
            if failure:
                print(f"\n{release.name}, {column}, {model}: {failure.gate}\n{failure.traceback}", file=sys.stderr)
    return not any(columns["migrated"].values())


def self_check(release: Release, keras2: Runtime, work: Path) -> bool:
    """With Keras 2 in both roles, each model must equal its reference, and must not once its weights are off."""
    references = take_references(release, keras2)
    sound = True
    for model in release.models():
        plain = job(release, model, references / "sources", references, work / "runs") | {"parity_only": True}
        same, altered = (keras2.run("original", plain | {"error": error}) for error in (0, SELF_CHECK_ERROR))
        print_row([release.name, model, cell({model: same}), cell({model: altered})])
        sound &= same is None and altered is not None and altered.gate == "same outputs"
    return sound


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = [release.name for release in RELEASES]
    parser.add_argument("names", nargs="*", metavar="RELEASE", help=f"some of: {', '.join(names)}")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the migrated copies, patches and logs here")
    parser.add_argument(
        "-v",
        "--verbose",
        action="count",
        default=0,
        help="print the migrated copies' tracebacks; twice: every column's",
    )
    parser.add_argument(
        "--savemend", default="--keras 3 --unsafe", metavar="ARGUMENTS", help="in place of '%(default)s'"
    )
    parser.add_argument(
        "--keras2-python",
        type=Path,
        default=TF_2_15 if TF_2_15.exists() else Path(sys.executable),
        metavar="EXE",
        help="has TensorFlow 2.15 or tf-keras (default: .venv-tf2.15 if it exists, else this Python)",
    )
    parser.add_argument("--self-check", action="store_true", help="test the comparison of outputs, and migrate nothing")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"no such release: {', '.join(sorted(unknown))}")
    if not shutil.which(options.keras2_python):
        parser.error(f"no such Python: {options.keras2_python}")
    return options


def main() -> int:
    options = parse_options()
    releases = [release for release in RELEASES if not options.names or release.name in options.names]
    with contextlib.ExitStack() as stack:
        work = (options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        keras2 = stack.enter_context(contextlib.closing(Runtime(options.keras2_python, 2)))
        keras3 = stack.enter_context(contextlib.closing(Runtime(Path(sys.executable), 3)))
        print_header(("Release", "Model", "As it is", "Altered") if options.self_check else COLUMNS)
        passed = []
        for release in releases:
            try:
                if options.self_check:
                    passed.append(self_check(release, keras2, work / release.name))
                else:
                    passed.append(benchmark(release, keras2, keras3, work / release.name, options))
            except NotMeasuredError as error:
                reason, details = error.args
                print_row([release.title, release.field, f"not measured: {reason}"])
                print(details, file=sys.stderr)
                passed.append(False)
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
