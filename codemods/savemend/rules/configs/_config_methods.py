"""Changes a class's `get_config` and `from_config`, and writes them where there are none."""

import ast

from savemend import inference
from savemend.editing import argument_lists, codecs, fragments, layout, members, naming, statements
from savemend.editing.editor import Editor, span_of
from savemend.editing.style import indent_at, style_of
from savemend.errors import NoFix
from savemend.facts import constructors, forms
from savemend.facts.forms import Form
from savemend.facts.objects import concrete_base
from savemend.inference import classes
from savemend.rules.configs import _config_gaps
from savemend.rules.configs._config_reading import Config
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in, reads_of, scope_of
from savemend.syntax.tree import Def, inside, module_of, parent, place, statement_of

# What the constructor is given is recorded before anything else that a fix adds there, in the parameters' order.
_RECORDING_RANK = -(10**6)
_CAVEATS = {
    **dict.fromkeys([Form.ARRAY, Form.TENSOR], "`{}` comes back with a default dtype."),
    Form.UNSEEN: "Only Keras 3 writes whatever is passed for `{}` in every format.",
}


def claim(editor: Editor, cls: ast.ClassDef, claimant: str) -> None:
    """Only one rule may write a class's config methods in a round."""
    editor.claims.add((f"the config at {module_of(cls).path}:{cls.lineno}", claimant))


class ConfigWriter:
    def __init__(self, editor: Editor, config: Config, claimant: str) -> None:
        self._editor, self._config, self._cls = editor, config, config.cls
        self._method = classes.own_method(config.cls, "get_config")
        self._self = (self._method and classes.self_name(self._method)) or "self"
        self._string = style_of(config.cls).string
        self._added: dict[str, str] = {}
        self._removed: list[str] = []
        self._readers: dict[str, str] = {}
        self._optional: set[str] = set()  # the keys that a config which loads may lack
        self._caveats: list[str] = []
        claim(editor, config.cls, claimant)

    def put(self, parameter: ast.arg, *, in_place_of: ast.expr | None = None) -> None:
        """Write the argument, as it was passed, under its parameter's name."""
        codec = codecs.for_parameter(self._editor, parameter, self._cls)
        if caveat := _CAVEATS.get(forms.form_of_parameter(parameter)):
            self._warn(caveat.format(parameter.arg))
        elif forms.may_be_object(parameter):
            self._warn(f"`{parameter.arg}` is used as an object, which Keras may be unable to write.")
        attribute = constructors.stored_as(parameter, self._cls) or self._record(parameter)
        value = codec.write.format(f"{self._self}.{attribute}")
        if in_place_of is None or classes.method_around(in_place_of) is not self._method:
            self._added[parameter.arg] = value
        elif value != ast.unparse(in_place_of):
            self._editor.replace(in_place_of, value)
        if codec.read:
            self._readers[parameter.arg] = codec.read
        if in_place_of is None and constructors.default_of(parameter) is not None:
            self._optional.add(parameter.arg)

    def put_attribute(self, key: str, attribute: str) -> None:
        self._added[key] = f"{self._self}.{attribute}"

    def drop(self, key: str) -> None:
        value = self._config.entries.get(key)
        is_own = (
            value is not None and classes.method_around(value) is self._method and key not in self._config.inherited
        )
        holder = parent(value) if value and is_own else None
        if isinstance(holder, ast.Assign):
            self._editor.remove(holder)
        else:
            self._removed.append(key)

    def finish(self, summary: str) -> str:
        """Returns `summary`, with what makes the fix unsafe."""
        if heir := _config_gaps.heir_that_would_break(self._config, set(self._added), set(self._removed)):
            self._warn(f"The subclass `{heir.name}` inherits the change, and may no longer load.")
        if removed := sorted(self._config.removed & self._added.keys()):
            raise NoFix("key-removed-on-purpose", f"`get_config` takes `{removed[0]}` out on purpose")
        first = self._config.steps[0]
        if self._config.is_graph and first.forwards and "name" not in {*first.passed, *self._added}:
            self.put_attribute("name", "name")
        if self._method:
            self._editor.witness = span_of(self._method.body[-1])
            self._change(self._method)
        elif self._added or self._removed:
            members.add_method(self._editor, self._cls.body[-1], self._new_method(), 1)
            self._editor.witness = span_of(self._cls.body[-1])._replace(start=span_of(self._cls.body[-1]).end)
        if self._readers or self._config.is_graph:
            self._read_back()
        return " ".join([summary, *self._caveats])

    def _warn(self, caveat: str) -> None:
        self._editor.safety = "unsafe"
        self._caveats.append(caveat)

    def _record(self, parameter: ast.arg) -> str:
        method, name = scope_of(parameter), parameter.arg
        assert isinstance(method, Def)
        owner = classes.class_defining(method) or self._cls
        if forms.may_have_weights(parameter):
            if not constructors.is_held(parameter):
                raise NoFix("argument-would-add-weights", f"to keep `{name}` on `self` would add its weights")
            self._warn(f"It keeps `{name}` a second time, which can move its weights in Keras 2's files.")
        wishes = [name] * (not _config_gaps.may_hide_attribute(owner, name)) + [f"_{name}_arg"]
        attribute = naming.attribute(self._editor, owner, *wishes, meaning=parameter)
        kept = f"list({name})" if constructors.is_mutated(parameter) else name
        line = f"{classes.self_name(method)}.{attribute} = {kept}"
        changes = [binding for binding in bindings_in(method, name) if binding is not parameter]
        is_early = any(map(classes.precedes_super_init, changes)) or (
            constructors.is_mutated(parameter) and any(map(classes.precedes_super_init, reads_of(parameter)))
        )
        members.add_to_init(
            self._editor,
            owner,
            line,
            _RECORDING_RANK + signatures.named(method).index(parameter),
            before_super=is_early,
        )
        return attribute

    def _pairs(self) -> list[str]:
        return [f"{self._string(key)}: {value}" for key, value in self._added.items()]

    def _pops(self, name: str) -> list[str]:
        return [f"{name}.pop({self._string(key)}, None)" for key in self._removed]

    def _new_method(self) -> str:
        config = self._config
        has_base = (config.has_method or config.sort.keys or concrete_base(self._cls)) and not config.is_graph
        if self._removed:
            settings = [f"config[{self._string(key)}] = {value}" for key, value in self._added.items()]
            body = ["config = super().get_config()", *self._pops("config"), *settings, "return config"]
        else:
            body = [f"return {{{', '.join(['**super().get_config()'] * bool(has_base) + self._pairs())}}}"]
        return self._method_text("def get_config(self):", body)

    def _method_text(self, header: str, body: list[str]) -> str:
        indent = statements.indent_of(self._cls.body[0]) + style_of(self._cls).indent
        return fragments.block(header, [layout.wrapped(line, indent, self._cls) for line in body], self._cls)

    def _change(self, method: Def) -> None:
        own = [value for value in self._config.entries.values() if classes.method_around(value) is method]
        for holder in dict.fromkeys(self._holder(self._config.entries.get(key), own) for key in self._removed):
            if holder is not None:
                keys = [key for key in self._removed if self._holder(self._config.entries.get(key), own) is holder]
                self._take_out(holder, [self._config.entries[key] for key in keys])
                self._removed = [key for key in self._removed if key not in keys or key in self._config.inherited]
        last = max(own, key=place, default=None)
        if self._added and last is not None and _can_follow(last, method):
            on_new_line = (
                len({key.lineno for key in getattr(parent(last), "keys", ()) if key} | {statement_of(last).lineno}) > 1
            )
            separator = ",\n" + indent_at(last) if on_new_line else ", "
            self._editor.append_item(last, separator.join(self._pairs()), on_new_line=on_new_line)
            self._added = {}
        empty = next((d for d in inside(method, ast.Dict) if not d.keys and parent(statement_of(d)) is method), None)
        if self._added and empty:
            self._editor.replace(empty, f"{{{', '.join(self._pairs())}}}")
            self._added = {}
        if self._added or self._removed:
            self._change_result(method)

    def _take_out(self, holder: ast.Dict | ast.Call, values: list[ast.expr]) -> None:
        is_emptied = isinstance(holder, ast.Dict) and len(values) == len(holder.values)
        if is_emptied and isinstance(statement_of(holder), ast.Expr):
            self._editor.remove(statement_of(holder))
        else:
            self._editor.replace(holder, "{}" if is_emptied else argument_lists.without_entries(holder, values))

    @staticmethod
    def _holder(value: ast.expr | None, own: list[ast.expr]) -> ast.Dict | ast.Call | None:
        above = parent(value) if value in own and value else None
        above = parent(above) if isinstance(above, ast.keyword) else above
        return above if isinstance(above, ast.Dict | ast.Call) else None

    def _change_result(self, method: Def) -> None:
        results = inference.return_expressions(method)
        if len(results) != 1:
            raise NoFix("config-has-several-returns", "`get_config` returns in several places")
        [result], statement = results, statement_of(results[0])
        if not self._removed and not isinstance(result, ast.Name):
            self._editor.surround(result, "{**", f", {', '.join(self._pairs())}}}")
            return
        name = result.id if isinstance(result, ast.Name) else naming.local(result, "config", "result")
        lines = [] if isinstance(result, ast.Name) else [f"{name} = {fragments.fragment(result)}"]
        settings = [f"{name}[{self._string(key)}] = {value}" for key, value in self._added.items()]
        wrapped = [layout.wrapped(line, statements.indent_of(statement), statement) for line in settings]
        self._editor.insert_before(statement, "\n".join([*lines, *self._pops(name), *wrapped]))
        if lines:
            self._editor.replace(result, name, moves_comments=True)

    def _reading(self, config: str, key: str, method: Def | None) -> str:
        step = style_of(self._cls).indent
        indent = statements.indent_of(method.body[0]) if method else statements.indent_of(self._cls.body[0]) + step
        item = f"{config}[{self._string(key)}]"
        line = f"{item} = {self._readers[key].format(item)}"
        if key not in self._optional:
            return layout.wrapped(line, indent, self._cls)
        header = f"if {self._string(key)} in {config}:"
        return fragments.block(header, [layout.wrapped(line, indent + step, self._cls)], self._cls)

    def _read_back(self) -> None:
        method = classes.own_method(self._cls, "from_config")
        name = method.args.args[1].arg if method and len(method.args.args) > 1 else "config"
        lines = [self._reading(name, key, method) for key in self._readers]
        copying = f"{name} = dict({name})"
        if method is None:
            making = "cls(**config)" if self._config.is_graph else "super().from_config(config)"
            body = [*[copying] * bool(lines), *lines, f"return {making}"]
            text = "@classmethod\n" + fragments.block("def from_config(cls, config):", body, self._cls)
            members.add_method(self._editor, self._method or self._cls.body[-1], text, 2)
            return
        if copied := next((s for s in inside(method, ast.Assign) if ast.unparse(s) == copying), None):
            self._editor.insert_after(copied, "\n".join(lines))
        else:
            members.add_at_start(self._editor, method, "\n".join([copying, *lines]))


def _can_follow(value: ast.expr, method: Def) -> bool:
    """Whether more entries can go after this one, in a dict that is always part of the config."""
    display = parent(value)
    if not isinstance(display, ast.Dict) or parent(statement_of(value)) is not method:
        return False
    key = display.keys[display.values.index(value)]
    return key is not None and key.lineno == value.lineno and value is display.values[-1]
