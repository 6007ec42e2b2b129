"""Code that has another way to go on Keras 3."""

import ast

from savemend.analysis.keras3 import version_guards


def has_fallback(node: ast.AST) -> bool:
    """Whether a version test keeps Keras 3 from `node`, or a handler takes over when it fails."""
    return version_guards.is_provided_for(node)
