import re
import runpy
import shlex
from pathlib import Path

import typer

from sociolect.cli.main import app
from sociolect.study.settings import load_settings

ROOT = Path(__file__).parents[1]


def test_the_generated_pages_are_up_to_date():
    for name, page in runpy.run_path(ROOT / "docs" / "generate.py")["PAGES"].items():
        assert (ROOT / "docs" / name).read_text() == page(), "run: python docs/generate.py"


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([\w./-]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def commands_in(root):
    """Those in code blocks and in the example settings' comments, with their continued lines."""
    for page in [root / "README.md", *root.glob("docs/*.md"), *root.glob("conf/*.toml")]:
        text = page.read_text()
        code = (
            text.replace("#", "")
            if page.suffix == ".toml"
            else "".join(re.findall(r"```(?:sh)?\n(.*?)```", text, re.S))
        )
        for line in re.findall(r'^ *sociolect ((?:"[^"]*"|\\\n|[^\n"])+)', code, re.MULTILINE):
            yield shlex.split(re.split(r" {3,}[#a-z]{1,}[ ,]", line.replace("\\\n", " "))[0], comments=True)


def test_every_command_in_the_manual_parses_and_names_real_settings():
    found = list(commands_in(ROOT))
    assert len(found) > 25
    for words in found:
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        given = command.make_context("sociolect", words).params
        config = ROOT / given["config"] if given.get("config") else None
        load_settings(config, given.get("overrides") or (), preset=given.get("preset"))
