"""The examples in the README and the manual run, and the API page is complete."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

import nodesim

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(language):
    found = {
        page.name: re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))
        for page in PAGES
    }
    return [pytest.param("".join(blocks), id=name) for name, blocks in found.items() if blocks]


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch, examples):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("commands", pages_with("sh"))
def test_commands(cli, commands):
    for command in commands.splitlines():
        if "marvel" in command:
            if not os.environ.get("NODESIM_DATA"):
                pytest.skip("the last examples need NODESIM_DATA")
            shutil.copyfile(
                Path(os.environ["NODESIM_DATA"], "large", "marvel-bipartite.csv"),
                "marvel-bipartite.csv",
            )
        program, *arguments = shlex.split(command)
        status, out, err = cli(*arguments)
        assert (program, status) == ("nodesim", 0), err
        written = [
            Path(path) for flag, path in pairwise(arguments) if flag in ("-o", "--plot", "--train")
        ]
        assert all(path.stat().st_size for path in written)
        assert written or len(out.splitlines()) > 1


@pytest.mark.parametrize("code", pages_with("python"))
def test_python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_api_page_names_every_argument():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    public = [(nodesim, name) for name in nodesim.__all__] + [
        (nodesim.plot, name) for name in nodesim.plot.__all__
    ]
    for module, name in public:
        if inspect.isfunction(function := getattr(module, name)):
            calls = " ".join(re.findall(rf"`{name}\((.*?)\)`", page))
            arguments = set(inspect.signature(function).parameters)
            assert arguments - set(re.findall(r"\w+", calls)) <= {
                "threads",
                "progress",
                "direction",
                "side",
                "client",
                "path",
            }
        assert name in page


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "examples" / "README.md"]:
        for target in re.findall(r"\]\(([\w./-]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
