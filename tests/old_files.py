"""Loads the files that one version of a program writes with another version. See `programs/old_files_probe.py`."""

import json
import shutil
from pathlib import Path

PROBE = Path(__file__).parent / "programs" / "old_files_probe.py"


class OldFiles:
    def __init__(self, run, before, folder):
        """`run` runs a script on TensorFlow."""
        self._run, self._before, self._folder = run, before, folder
        (folder / "files").mkdir(parents=True)
        self.written = self._probe("write", before, "writer")

    def harms(self, after):
        """Each file that the code in `after` treats worse than the policy allows, with what happens."""
        new = self._probe("load", after, "new")
        if all(outcome["verdict"] == "right" for outcome in new.values()):
            return {}
        old = self._probe("load", self._before, "old")
        lossy = {file.partition("-")[0] for file, outcome in old.items() if outcome["verdict"] == "wrong"}
        return {
            file: f"{old[file]['verdict']}, now {outcome['verdict']} {outcome.get('error', '')}".strip()
            for file, outcome in new.items()
            if _is_harm(file, old[file], outcome, was_losing_state=file.partition("-")[0] in lossy)
        }

    def _probe(self, action, project, name):
        script = shutil.copytree(project, self._folder / name) / "probe.py"
        files = self._folder / "files"
        script.write_text(f"import runpy\nrunpy.run_path({str(PROBE)!r})['main']({action!r}, {str(files)!r})\n")
        result = self._run(script)
        assert result.exit_code == 0, result.output
        return json.loads((files / f"{action}.json").read_text())


def _is_harm(file, old, new, *, was_losing_state):
    if new["verdict"] == "refused":
        return old["verdict"] != "refused" and not was_losing_state
    if new["verdict"] == "wrong" and old["verdict"] == "wrong":
        # No fix can put into a file what it lacks, and TensorFlow refuses no checkpoint. What it has must come back.
        return not set(old["restored"]) <= set(new["restored"])
    return new["verdict"] == "wrong"
