"""What a value is, and where it goes. The modules with an underscore recurse into each other behind this face."""

from savemend.inference._attributes import members, of_instance
from savemend.inference._calls import enter, return_expressions, returned
from savemend.inference._evaluation import (
    callee,
    calls_in_project,
    calls_of,
    external_names,
    imported_name,
    operated,
    values_of,
    values_of_any,
)
from savemend.inference._names import assigned, held_at, held_by, module_member
from savemend.inference._parameters import annotated

__all__ = [
    "annotated",
    "assigned",
    "callee",
    "calls_in_project",
    "calls_of",
    "enter",
    "external_names",
    "held_at",
    "held_by",
    "imported_name",
    "members",
    "module_member",
    "of_instance",
    "operated",
    "return_expressions",
    "returned",
    "values_of",
    "values_of_any",
]
