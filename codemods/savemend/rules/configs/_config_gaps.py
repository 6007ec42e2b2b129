"""What a config lacks, and the keys in it that the constructor refuses."""

import ast

from savemend import inference
from savemend.facts import constructors, forms, objects
from savemend.facts.forms import Form
from savemend.inference import classes, kinds
from savemend.rules.configs import _config_reading
from savemend.rules.configs._config_reading import BASE_ARGUMENTS, Config, is_plain
from savemend.syntax import signatures
from savemend.syntax.scopes import reads_of
from savemend.syntax.tree import (
    Def,
    ancestors,
    inside,
    is_stored,
    last_name,
    literal,
    method_call_on,
    module_of,
    parent,
)


def missing(config: Config) -> list[ast.arg]:
    """The parameters that a config should have and doesn't, if the lack of any of them matters."""
    if config.is_graph:
        return [p for p in config.parameters.values() if config.is_read and (is_plain(p) or _is_given(p, config))]
    absent = [p for name, p in config.parameters.items() if name not in config.keys | config.handled]
    absent = [p for p in absent if p.arg != "name" or constructors.default_of(p) is None]
    absent = [p for p in absent if not _is_left_out_on_purpose(p, config)]
    used = [parameter for parameter in absent if config.is_needed and _is_given(parameter, config)]
    if not used or (config.is_automatic and all(is_plain(parameter) for parameter in used)):
        return []
    return [parameter for parameter in absent if parameter in used or is_plain(parameter)]


def key_read_elsewhere(config: Config, key: str) -> ast.AST | None:
    """A place such as `layer.get_config()["key"]`."""
    index = module_of(config.cls).index
    for module in index.modules(index.quoting(key)):
        for item in (item for item in module.all(ast.Subscript) if literal(item.slice) == key and not is_stored(item)):
            made = [getattr(value, "call", None) for value in inference.values_of(item.value)]
            if any(last_name(call.func) == "get_config" for call in [item.value, *made] if isinstance(call, ast.Call)):
                return item
    return None


def unknown_keys(config: Config) -> list[str]:
    """The keys that the constructor would refuse, or would pass to its base a second time."""

    def is_refused(key: str) -> bool:
        for step in config.steps:
            if key in {parameter.arg for parameter in signatures.named(step.method)}:
                return False
            if step.method.args.kwarg is None:
                # Keras's own keys are for `init-kwargs`, which lets them in.
                return key not in config.inherited or key in step.passed
            if not step.forwards or _is_named_in(step.method, key):
                return False
            if key in step.passed:
                return True
        return key not in BASE_ARGUMENTS and objects.concrete_base(config.cls) is None

    if config.is_automatic and config.generation == 2:
        return []
    return [
        key
        for key in sorted(config.keys - config.handled)
        if is_refused(key) and _is_always_written(key, config) and config.is_read
    ]


def missing_keywords(config: Config) -> dict[str, str]:
    """What `self.x = kwargs.pop("key", default)` or a sublayer takes and the config lacks, and where each is kept."""
    method, found = config.steps[0].method, dict[str, str]()
    for read in reads_of(method.args.kwarg) if method.args.kwarg and not config.is_automatic else ():
        call = method_call_on(read, "pop", "get")
        key, targets = call and call.args and literal(call.args[0]), getattr(call and parent(call), "targets", [])
        if isinstance(key, str) and targets and classes.is_self_attribute(targets[0]) and config.is_read:
            passed = [k.value for made in config.creations for k in made.keywords if k.arg == key]
            is_plain = forms.form_of(inference.values_of_any(passed)) is Form.PLAIN
            if key not in config.keys | config.handled and is_plain and (passed or config.may_get_anything):
                found[key] = targets[0].attr
        found |= _kept_by_sublayer(read, config) if config.is_read else {}
    return found


def _kept_by_sublayer(keywords: ast.Name, config: Config) -> dict[str, str]:
    """As in `self.head = Head(**kwargs)`, for the plain values that the project passes."""
    splat = parent(keywords)
    maker = parent(splat) if isinstance(splat, ast.keyword) and splat.arg is None else None
    targets = getattr(maker and parent(maker), "targets", [])
    if not (isinstance(maker, ast.Call) and targets and classes.is_self_attribute(targets[0])):
        return {}
    taken = config.keys | config.handled | set(config.parameters)
    given = (k for made in config.creations for k in made.keywords if k.arg and k.arg not in taken)
    keys = {str(k.arg) for k in given if forms.form_of(inference.values_of(k.value)) is Form.PLAIN}
    return {
        key: f"{targets[0].attr}.{key}"
        for cls in kinds.classes_of(inference.values_of(maker))
        for key in sorted(keys)
        if [getattr(value, "id", None) for value in constructors.assignments(cls, key)] == [key]
    }


def _is_left_out_on_purpose(parameter: ast.arg, config: Config) -> bool:
    """As when a subclass works out a setting of its base, and nothing is seen to pass one."""
    if parameter.arg not in config.removed or constructors.default_of(parameter) is None:
        return False
    return config.may_get_anything or not _is_given(parameter, config)


def heir_that_would_break(config: Config, added: set[str], removed: set[str]) -> ast.ClassDef | None:
    """A subclass that a change to its base's config may break, and that the rules won't go on to mend."""
    for heir in classes.subclasses(config.cls) if added or removed else ():
        if classes.find_method(heir, "__init__") is classes.find_method(config.cls, "__init__"):
            continue
        own = _config_reading.of_class(heir)
        if own is None or not (own.is_read or _takes_change(own, added, removed)):
            return heir
    return None


def _takes_change(heir: Config, added: set[str], removed: set[str]) -> bool:
    # Any `get_config` stops Keras from recording the arguments by itself.
    loses = heir.parameters.keys() - added - heir.keys if heir.is_automatic else set()
    written = {key for key, value in heir.entries.items() if classes.class_around(value) is heir.cls}
    return not loses and added <= heir.parameters.keys() and heir.parameters.keys().isdisjoint(removed - written)


def may_hide_attribute(cls: ast.ClassDef, name: str) -> bool:
    """Whether a base from outside the project may use this attribute, or the class asks for it by name."""
    family = classes.family(cls)
    calls = (call for member in family for call in inside(member, ast.Call))
    lookups = (call for call in calls if inference.callee(call) in ("builtins.getattr", "builtins.hasattr"))
    is_looked_up = any(literal(given) == name for call in lookups for given in call.args[1:2])
    return is_looked_up or any(objects.concrete_base(member) not in (None, "keras.Sequential") for member in family)


def _is_always_written(key: str, config: Config) -> bool:
    value = config.entries.get(key)
    return value is None or not any(
        isinstance(above, ast.If) for above in ancestors(value, classes.method_around(value))
    )


def _is_given(parameter: ast.arg, config: Config) -> bool:
    """Whether the parameter is ever anything but its default."""
    default = constructors.default_of(parameter)
    if default is None or config.may_get_anything:
        # A caller may pass a value like the default, whatever the constructor then makes of it.
        takes_plain = default is None or isinstance(literal(default), str | int | float)
        return takes_plain or forms.form_of_parameter(parameter) in (Form.PLAIN, Form.ARRAY, Form.UNSEEN)
    for call in config.creations:
        first = config.steps[0].method
        given = signatures.passed_for(parameter, first, call, True) if parameter in signatures.named(first) else None
        given = given or signatures.argument(call, None, parameter.arg)
        is_spread = signatures.has_splat(call) and parameter in signatures.named(first)
        if is_spread or (given and (literal(given) is ... or literal(given) != literal(default))):
            return True
    return False


def _is_named_in(method: Def, key: str) -> bool:
    """As in `kwargs.pop("key")`."""
    return any(constant.value == key for constant in inside(method, ast.Constant))
