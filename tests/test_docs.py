"""The manual's commands, code and maps do what it says."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from conftest import ROOT

import tui_dp
from tui_dp.cli import COMMANDS
from tui_dp.session.preferences import Preferences
from tui_dp.ui.keys import ACTIONS

DOCS = ROOT / "docs"
PAGES = {
    path.relative_to(DOCS).as_posix(): path.read_text("utf-8") for path in DOCS.rglob("*.md")
} | {"README.md": (ROOT / "README.md").read_text("utf-8")}
BLOCK = re.compile(r"(?:<!-- (\w+): (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


def run_examples(cli, page):
    """Run the Python and the commands in a page's text, in order, and count them.

    A block after `<!-- save: NAME -->` is written to that file instead.
    """
    ran = 0
    for mark, name, language, text in BLOCK.findall(page):
        if mark == "save":
            Path(name).write_text(text, "utf-8")
        elif language == "python":
            exec(text, {})
            ran += 1
        elif language == "sh":
            for line in re.findall(r"(?m)^(?:tui-dp|python3 start.py) (?!test)(.*)", text):
                words = shlex.split(line, comments=True)
                # The app needs a terminal, and `solve` takes the same arguments.
                assert cli(*["solve"] * (words[0] not in COMMANDS), *words).status == 0, line
                ran += 1
    return ran


@pytest.mark.parametrize(
    "page",
    [
        page
        for page, text in sorted(PAGES.items())
        if re.search("```(sh|python)", text) and not re.match("guide/|reference/formats", page)
    ],
)
def test_the_examples_run(cli, page):
    assert run_examples(cli, PAGES[page])


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/examples/*.md")), ids=lambda p: p.stem)
def test_the_further_examples_run(cli, path):
    assert run_examples(cli, path.read_text("utf-8"))


def test_the_reference_lists_what_the_code_does():
    current = runpy.run_path(str(DOCS / "generate.py"))["current"]
    stale = [name for name, page in PAGES.items() if current(page) != page]
    assert stale == [], "Run `python docs/generate.py`."


def test_every_map_in_the_manual_opens(opened):
    for mark, steps, language, text in BLOCK.findall(PAGES["reference/formats.md"])[1:]:
        if language == "console":
            continue
        solution = tui_dp.solve(opened(text))
        assert solution.converged
        assert mark != "steps" or solution.rollout()[0].steps == int(steps), text


def test_the_sample_settings_file_loads():
    Path("settings.yaml").write_text(BLOCK.findall(PAGES["reference/keys.md"])[0][-1])
    assert Preferences.load(Path("settings.yaml"), ACTIONS).keys == {"step": "m,space"}


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    others = [ROOT / name for name in ("README.md", "CHANGELOG.md", "benchmarks/README.md")]
    for path in [*others, *DOCS.rglob("*.md")]:
        prose = BLOCK.sub("", path.read_text("utf-8"))
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
            name, _, anchor = link.partition("#")
            target = path.parent / name if name else path
            if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8"))):
                broken.append(f"{path.relative_to(ROOT)}: {link}")
    assert not broken, "\n".join(broken)
