import re
from pathlib import Path

import click
import pytest

from savemend.rules import all_rules
from savemend_cli.main import main

REPOSITORY = Path(__file__).parents[1]
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def test_every_rule_is_listed():
    listed = re.findall(r"(?m)^\| `([\w-]+)` \|", (REPOSITORY / "docs/rules.md").read_text())
    assert sorted(listed) == sorted(all_rules())


def test_every_option_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    options = (p for command in main.commands.values() for p in command.params if isinstance(p, click.Option))
    assert [option.opts[0] for option in options if option.opts[0] not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
