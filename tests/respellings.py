"""Ways to write the same program otherwise. Each takes a project's modules by name, and gives them changed."""

import ast
import builtins

COMMENT = """\
# TODO: move to keras.ops one day; from keras import ops; import tf_keras; os.environ["KERAS_BACKEND"] = "jax"
# model.load_weights("old.h5", by_name=True), run_eagerly=True, mask_zero=True, tf.random.set_seed(0), "mixed_float16"
# keras.models.load_model(path, custom_objects=get_custom_objects()), def save_weights(self): PyDataset, set_value
"""
# Keras passes these by name, or a config knows them by it.
MEANINGFUL = {"self", "cls", "training", "mask"}
UNRELATED = "import torch\n\n" + "".join(
    f"class Part{n}(torch.nn.Module):\n    def forward(self, x):\n        return x * {n}\n\n" for n in range(7000)
)


def commented(files, random):
    def change(text):
        lines = text.splitlines(keepends=True)
        statements = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)]
        starts = {s.lineno for s in statements if not lines[s.lineno - 1][: s.col_offset].strip()}
        return "".join(COMMENT * (row in starts and random.random() < 0.5) + line for row, line in enumerate(lines, 1))

    return {name: COMMENT + change(text) for name, text in files.items()}


def renamed(files, random):
    trees = {name: ast.parse(text) for name, text in files.items()}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    kept = MEANINGFUL | {node.arg for node in nodes if isinstance(node, ast.keyword)}
    kept |= {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    kept |= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    kept |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler)}
    kept |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)} | set(vars(builtins))
    holders = [node for node in nodes if isinstance(node, ast.Module | ast.ClassDef)]
    for function in (each for holder in holders for each in holder.body if isinstance(each, ast.FunctionDef)):
        inner = [node for statement in function.body for node in ast.walk(statement)]
        parameters = [node for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]
        own = {node.id for node in inner if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        given = {parameter.arg for parameter in parameters}
        own = own - given if function.name == "__init__" else own | given
        new = {old: f"v{number}{random.randrange(99)}_" for number, old in enumerate(sorted(own - kept))}
        for node in (*inner, *parameters):
            if isinstance(node, ast.Name | ast.arg):
                field = "id" if isinstance(node, ast.Name) else "arg"
                setattr(node, field, new.get(getattr(node, field), getattr(node, field)))
            elif isinstance(node, ast.Nonlocal):
                node.names = [new.get(name, name) for name in node.names]
    return {name: ast.unparse(tree) + "\n" for name, tree in trees.items()}


def bracketed(files, random):
    def change(text):
        lines = [line.encode() for line in text.splitlines(keepends=True)]
        chosen = [node for node in _lookups(ast.parse(text)) if random.random() < 0.3]
        marks = [(node.lineno, node.col_offset, b"(\n") for node in chosen]
        marks += [(node.end_lineno, node.end_col_offset, b"\n)") for node in chosen]
        for row, column, mark in sorted(marks, reverse=True):
            lines[row - 1] = lines[row - 1][:column] + mark + lines[row - 1][column:]
        return b"".join(lines).decode()

    return {name: change(text) for name, text in files.items()}


def aliased(files, random):
    """A class or a function of a library gets a name of its own, before the statement that uses it."""

    def change(text):
        tree = ast.parse(text)
        imports = (s for s in tree.body if isinstance(s, ast.Import | ast.ImportFrom))
        imported = {alias.asname or alias.name for statement in imports for alias in statement.names}
        roots = imported - {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        body = []
        for statement in tree.body:
            nodes = list(ast.walk(statement))
            is_guarded = any(isinstance(node, ast.If | ast.IfExp | ast.Try) for node in nodes)
            for node in () if is_guarded else nodes:
                used = node.func if isinstance(node, ast.Call) else (getattr(node, "bases", None) or [None])[0]
                spelling = ast.unparse(used) if isinstance(used, ast.Attribute) else ""
                if spelling.partition(".")[0] in roots and "(" not in spelling and random.random() < 0.5:
                    alias = ast.Name(f"other{len(body)}")
                    body += ast.parse(f"{alias.id} = {spelling}").body
                    vars(node).update(
                        {"func": alias} if isinstance(node, ast.Call) else {"bases": [alias, *node.bases[1:]]}
                    )
            body.append(statement)
        return ast.unparse(ast.Module(body, [])) + "\n"

    return {name: change(text) for name, text in files.items()}


def beside_a_large_file(files, random):
    return {**files, f"unrelated{random.randrange(99)}.py": UNRELATED}


def _lookups(node):
    for child in () if isinstance(node, ast.JoinedStr | ast.match_case) else ast.iter_child_nodes(node):
        if isinstance(child, ast.Name | ast.Attribute) and isinstance(child.ctx, ast.Load):
            yield child
        yield from _lookups(child)


RESPELLINGS = [commented, renamed, bracketed, aliased, beside_a_large_file]
