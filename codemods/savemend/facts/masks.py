"""How Keras 3 hands masks to a layer: as a list of Nones where Keras 2 gave None, and symbolic in `compute_mask`."""

import ast
from collections.abc import Iterable

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.ops import GIVE_NO_TENSOR
from savemend.facts import objects
from savemend.facts.saving import fate
from savemend.inference import classes, uses
from savemend.inference.uses import Role
from savemend.project import search
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, reads_of, scope_of
from savemend.syntax.tree import Def, inside, is_stored, last_name, literal, module_of, parent


def trusted_items(method: Def, mask: ast.arg) -> list[ast.expr]:
    """The uses of the mask's items, if `method` tests only the whole mask for None."""
    reads = reads_of(mask)
    looks_inside = any(_is_tested(name) for loop in inside(method, ast.GeneratorExp) for name in inside(loop, ast.Name))
    if looks_inside or not any(map(_is_tested, reads)) or not takes_several(method):
        return []
    ends = [use.node for use in uses.follow_binding(mask, nesting=(None,)) if use.role is Role.USED and not use.nesting]
    tested = any(map(_is_tested, inside(method, ast.Subscript)))
    own = [end for end in ends if end in inside(method, type(end))]
    return [] if tested or any(map(_is_tested, ends)) else own


def raises_on_none(item: ast.expr) -> bool:
    """A layer, and many a function, takes None for a mask."""
    if call := signatures.call_passing(item):
        return item in call.args and frameworks.is_op(inference.callee(call))
    return isinstance(parent(item), ast.BinOp | ast.Subscript | ast.Attribute)


def may_not_arrive(method: Def, mask: ast.arg) -> bool:
    """Keras 3 fills in `mask` only beside one tensor argument, and counts keywords that are all None as another."""
    if not (reads_of(mask) and mask in signatures.defaults(method) and _makes_masks(module_of(method).index)):
        return False
    words = [*(use.attr for use in inside(method, ast.Attribute)), *(c.value for c in inside(method, ast.Constant))]
    if "_keras_mask" in words:
        return False
    cls = classes.class_defining(method)
    # After the inputs, a cell takes its states.
    later = signatures.positional(method)[3 if cls and objects.is_cell(cls) else 2 :]
    rest = reads_of(method.args.kwarg) if method.args.kwarg else []
    has_options = any(_is_own_option(read) for read in rest)
    return has_options or any(p not in signatures.defaults(method) and p.arg != "training" for p in later)


@per_run
def _makes_masks(index: Index) -> bool:
    switches = search.keywords(index, "mask_zero")
    return bool(index.mentioning("Masking")) or any(literal(switch.value) is not False for switch in switches)


def _is_own_option(keywords: ast.Name) -> bool:
    """Whether `**kwargs` is looked into, or handed to another method of the class."""
    call = signatures.call_passing(keywords)
    is_handed_on = call is not None and classes.is_self_attribute(call.func)
    return is_handed_on or isinstance(parent(keywords), ast.Attribute | ast.Subscript)


def is_in_compute_mask(node: ast.AST) -> bool:
    """Of a layer that may stand in a functional model, and not only inside other layers."""
    method = classes.method_around(node)
    cls = classes.class_defining(method) if method and method.name == "compute_mask" else None
    if cls is None or not classes.is_layer(cls):
        return False
    return fate.is_deserialised(cls) or any(map(fate.is_deserialised, classes.subclasses(cls)))


def is_symbolic_in_compute_mask(node: ast.expr) -> bool:
    """Whether `node` is an argument of the method, which a functional model gives symbolic, or is computed from one."""
    pending: list[ast.AST] = [node]
    for each in pending:
        if (
            isinstance(each, ast.arg)
            and isinstance(top := scope_of(each), Def)
            and each is not classes.receiver_of(top)
        ):
            return True
        pending += [source for source in _sources(each) if source not in pending]
    return False


def _sources(node: ast.AST) -> Iterable[ast.AST]:
    match node:
        case ast.Name() if not is_stored(node):
            return bindings_of(node)
        case ast.Name() | ast.Tuple() | ast.List() if is_stored(node):  # type: ignore[arg-type]
            above = parent(node)
            return filter(None, [getattr(above, "value", None) or getattr(above, "iter", None) or above])
        case ast.Call():
            name = inference.callee(node)
            is_op = frameworks.is_op(name) and name.rpartition(".")[2] not in GIVE_NO_TENSOR
            keeps = is_op or last_name(node.func) == "compute_mask" or isinstance(node.func, ast.Call)
            return signatures.arguments(node) if keeps else []
        case ast.Subscript() | ast.Starred():
            return [node.value]
        case ast.IfExp():
            return [node.body, node.orelse]
        case ast.ListComp():
            return [node.elt]
        case ast.BinOp() | ast.UnaryOp() | ast.List() | ast.Tuple():
            return ast.iter_child_nodes(node)
    return []


def _is_tested(node: ast.expr) -> bool:
    above = parent(node)
    return isinstance(above, ast.Compare) and above.left is node and literal(above.comparators[0]) is None


def takes_several(method: Def) -> bool:
    for read in reads_of(signatures.positional(method)[1]):
        above = parent(read)
        if isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Tuple | ast.List):
            return True
        is_unpacked = isinstance(getattr(parent(above or read), "targets", [None])[0], ast.Tuple)
        if isinstance(above, ast.Subscript) and (type(literal(above.slice)) is int or is_unpacked):
            return True
    return False
