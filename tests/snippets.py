"""One rule, tried on a few lines of code with no TensorFlow. See `tests/rules/`."""

import ast
import textwrap

from savemend.engine.settings import Options
from savemend.engine.survey import survey
from savemend.evidence.sites import site_of
from savemend.evidence.values import Evidence, Failure, Spot
from savemend.project.index import Index
from savemend.sources.projects import Project

IMPORTS = "import numpy as np\nimport tensorflow as tf\nfrom tensorflow import keras\n\n"


def source(code):
    """One file of a project."""
    return IMPORTS + textwrap.dedent(code)


class Snippets:
    """Each method takes the text of `main.py`, which gets `IMPORTS`, or a project's files by name, as they are.

    `keras` is the target. With `asked=False` the rule is not selected, and runs only if a plain `check` runs it.
    `seen` makes the evidence of a run, from a function that gives the site of a piece of code.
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

    def _plan(self, code, *, fix, keras=None, asked=True, unsafe=False, seen=None):
        files = {"main.py": source(code)} if isinstance(code, str) else code
        for name, content in files.items():
            self.workspace.write(name, content)
        evidence = seen(self._site) if seen else Evidence()
        options = Options(select=(self.name,) if asked else None, keras=keras, unsafe=unsafe, jobs=1, evidence=evidence)
        plan = survey([self.workspace.root], options, self.workspace.root, fix=fix).plan
        assert self._allows_skips or plan.skipped == []
        return plan

    def _site(self, code):
        module = Index(Project(self.workspace.root)).module(self.workspace.root / "main.py")
        return site_of(
            next(node for node in module.below(module.tree) if isinstance(node, ast.expr) and ast.unparse(node) == code)
        )


def failure(code, message, within=(), **held):
    """For `seen`: a run that raised at this code of `main.py`, where these names held these values."""
    return lambda site: Evidence(
        failures=(Failure("command-failed", message, (Spot(site(code), held),), None, frozenset(within)),)
    )
