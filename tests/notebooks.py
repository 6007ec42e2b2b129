"""Notebooks made of given cells."""

import json

import nbformat

from workspace import FAULTY, FIXED

IMPORTS, LAYER = FAULTY.strip().split("\n\n\n")
FIXED_LAYER = FIXED.strip().split("\n\n\n")[1]
OUTPUT = {"output_type": "display_data", "metadata": {}, "data": {"text/plain": ["tf.Variable(1.0) é\n"]}}
KERAS = "import numpy as np\nfrom tensorflow import keras"
MODEL = "model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])"


def notebook(*sources, split=lambda source: source.splitlines(keepends=True), language="python"):
    cells = [{"id": "title", "cell_type": "markdown", "source": split("# Größe"), "metadata": {}}]
    cells += [
        {"cell_type": "code", "id": f"c{n}", "source": split(source), "metadata": {}}
        | {"execution_count": n, "outputs": [OUTPUT]}
        for n, source in enumerate(sources)
    ]
    kernel = {"name": "k", "display_name": "K", "language": language}
    return {"nbformat": 4, "nbformat_minor": 5, "cells": cells, "metadata": {"kernelspec": kernel, "zoom": 1.50}}


def fixed(workspace, *sources, options=()):
    workspace.write("n.ipynb", json.dumps(notebook(*sources), indent=1))
    report = workspace.report("fix", *options)
    assert report["skipped"] == []
    return [cell.source for cell in nbformat.reads(workspace.read("n.ipynb"), 4).cells[1:]]
