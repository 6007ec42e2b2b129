"""Which rules can account for a problem that a run saw. A finding of any other is on its line by chance."""

from savemend_verifier.results import Problem

_HIDDEN_STATE = (
    "class-attribute",
    "closure-layer",
    "lambda-state",
    "layer-in-call",
    "module-in-layer",
    "raw-variable",
    "untracked-container",
)
_LOST_SETTING = ("missing-config", "config-value", "config-key", "init-kwargs")
_LOST_AT_LOAD = ("unbuilt-sublayer", "build-twice", "auto-named-attribute")

# The likeliest rule first.
BY_CAUSE: dict[str, tuple[str, ...]] = {
    "path-suffix": ("weights-path", "save-format"),
    "not-a-keras-file": ("saved-model", "weights-path", "save-format"),
    "subclass-in-h5": (),
    "python-lambda": ("lambda-reload", "lambda-capture", "lambda-state"),
    "lambda-variables": ("lambda-state",),
    "unknown-object": ("unregistered", "tensorflow-function", "lambda-reload", "moved-import"),
    "no-config": ("missing-config", "config-key"),
    "no-kwargs": ("init-kwargs", "missing-config"),
    "unknown-argument": ("config-key", "removed-argument", "missing-config"),
    "config-value": ("config-value", "lambda-capture", "lambda-reload", "unregistered"),
    "not-built": ("unbuilt-sublayer", "layer-in-call"),
    "other-weights": (*_LOST_AT_LOAD, "missing-config", *_HIDDEN_STATE),
    "weight-name": ("weight-name",),
    "untracked": ("untracked-capture", "summary-writer", *_HIDDEN_STATE, "saved-model"),
    "changed-container": ("untracked-container",),
    "stateful-dataset": ("retrieval-metrics",),
    "symbolic-tensor": ("lambda-capture", "symbolic-op"),
    "late-state": ("layer-in-call", "raw-variable"),
    "shape-type": ("shape-as-list", "tuple-shape", "symbolic-op"),
    "slash-in-name": ("slash-in-name",),
    "empty-table": (),
    "removed-api": ("moved-import", "removed-name", "addons-symbol"),
}
_BY_KIND: dict[str, tuple[str, ...]] = {
    "weight-not-saved": _HIDDEN_STATE,
    "untracked-resource": BY_CAUSE["untracked"],
    "weight-not-restored": (*_LOST_AT_LOAD, *_HIDDEN_STATE, "missing-config"),
    "outputs-differ": (*_LOST_SETTING, *_LOST_AT_LOAD, *_HIDDEN_STATE),
    "setting-not-saved": _LOST_SETTING,
    "batch-size-fixed": ("static-batch",),
    "state-not-saved": (),
    "not-checked": (),
    "old-file-harmed": (),
    "outputs-changed": ("merged-mask", "recurrent-mask", "call-parameter", "removed-argument", "traced-call"),
    "training-changed": (
        *("training-flag", "frozen-after-compile", "compiled-loss", "flat-labels", "recurrent-mask", "fit-argument"),
        *("call-parameter", "merged-mask", "removed-argument"),
    ),
    "weights-changed": _HIDDEN_STATE,
}


def rules_for(problem: Problem) -> tuple[str, ...] | None:
    """None for an error that could be any rule's."""
    return BY_CAUSE[problem.cause] if problem.cause else _BY_KIND.get(problem.kind)
