"""One rule, tried on a few lines of code with no TensorFlow. See `tests/rules/`."""

import textwrap

from savemend.engine.settings import Options
from savemend.engine.survey import survey

IMPORTS = "import numpy as np\nimport tensorflow as tf\nfrom tensorflow import keras\n\n"


def source(code):
    """One file of a project."""
    return IMPORTS + textwrap.dedent(code)


class Snippets:
    """Each method takes the text of `main.py`, which gets `IMPORTS`, or a project's files by name, as they are.

    `keras` is the target. With `asked=False` the rule is not selected, and runs only if a plain `check` runs it.
    """

    def __init__(self, name, workspace, *, allows_skips=False):
        self.name, self.workspace, self._allows_skips = name, workspace, allows_skips

    def findings(self, code, **options):
        return [finding for finding in self._plan(code, fix=False, **options).findings if finding.rule == self.name]

    def refuses(self, refusal, code, **options):
        """The rule reports a fault, and the `NoFix` of this name keeps it from fixing it."""
        findings = self.findings(code, **options)
        assert refusal in [finding.refusal for finding in findings], [(f.refusal, f.help) for f in findings]

    def safety(self, code, **options):
        """That of the only finding's fix."""
        [finding] = self.findings(code, **options)
        assert finding.fix, finding.help
        return finding.fix.safety

    def fixed(self, code, **options):
        """The new text of each file that the fixes change."""
        changes = self._plan(code, fix=True, **options).changes
        return {change.path.relative_to(self.workspace.root).as_posix(): change.new.text for change in changes}

    def _plan(self, code, *, fix, keras=None, asked=True, unsafe=False):
        files = {"main.py": source(code)} if isinstance(code, str) else code
        for name, content in files.items():
            self.workspace.write(name, content)
        options = Options(select=(self.name,) if asked else None, keras=keras, unsafe=unsafe, jobs=1)
        plan = survey([self.workspace.root], options, self.workspace.root, fix=fix).plan
        assert self._allows_skips or plan.skipped == []
        return plan
