"""The error with which a broken golden case must fail, as its `errors.txt` records it."""

import re

# Keras and AutoGraph wrap the error that tells in others that only say where it happened.
WRAPPERS = re.compile(
    r"""(?sx) .*(?:
        Exception\ encountered(?::\ |\ when\ calling\ [^\n]*\n\s*)
        | in\ user\ code:.*?\n\ {4,}\w+:\ +
        | Error\ encountered:\s*
        | Example\ error\ message\ for\ object\ [^\n]*\n\s*
    )"""
)
COLOUR = re.compile(r"\x1b\[\d+m")
END_OF_SENTENCE = re.compile(r"(?<!e\.g)\.(?:\s|$|(?=[A-Z][a-z]+:))|\n")
UNSTABLE = re.compile(
    r"""(?x)
    <(?!class\ |lambda>).*>             # an object, with its address or its values
    | \{.*\}                            # a set, in any order
    | (?<=KerasTensor)\(.*              # a tensor's whole history
    | (?<![\w.])/[\w./-]+               # an absolute path
    | (?<=[a-z])_\d+\b                  # the counter in an automatic name
    | \d+\.\d{3,} | \d+\.\d+\.\d+       # a computed number, or a version
    """
)
ASSERTS = re.compile(r"AssertionError: (np\.testing\.)?assert|InvalidArgumentError: tf\.debugging\.assert")
LONGEST = 160
LEADING = ("keras3", "tf-keras")  # the runtimes that speak for their generation


def summary(raised):
    """The exception's class and the first sentence of its cause, or the line of the program that asserts."""
    if ASSERTS.match(assertion := f"{raised.kind}: {raised.line}"):
        return assertion
    cause = WRAPPERS.sub("", COLOUR.sub("", raised.message), count=1).strip()
    sentence = END_OF_SENTENCE.split(UNSTABLE.sub("…", cause), maxsplit=1)[0]
    return f"{raised.kind}: {sentence[:LONGEST].strip() or raised.line}"


def expected(case, runtime):
    """A runtime has a line of its own only where it differs from its generation."""
    lines = lines_of(case)
    return lines.get(runtime.name) or lines.get(_generation(runtime))


def record(case, runtime, error):
    lines = lines_of(case)
    lines.pop(runtime.name, None)
    if runtime.name in LEADING and runtime.keras in case.spec["broken_on"]:
        lines[_generation(runtime)] = error
    elif lines.get(_generation(runtime)) != error:
        lines[runtime.name] = error
    case.errors.write_text("".join(f"{key}: {line}\n" for key, line in sorted(lines.items())), encoding="utf-8")


def _generation(runtime):
    return str(runtime.keras)


def lines_of(case):
    text = case.errors.read_text(encoding="utf-8") if case.errors.exists() else ""
    return dict(line.split(": ", 1) for line in text.splitlines())
