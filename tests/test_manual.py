"""The examples in the manual and the docstrings print what they show. The API page is complete."""

import doctest
import inspect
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
LENIENCE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
WRITING = ("-o", "--plot", "--train")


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


def transcript(text):
    """Each command of a `console` block, with the output that is shown under it."""
    return re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text)


@pytest.mark.parametrize("text", pages_with("console"))
def test_commands_print_what_is_shown(cli, monkeypatch, text):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "100")
    for command, shown in transcript(text):
        program, *arguments = shlex.split(command)
        status, out, err = cli(*arguments)
        assert (program, status) == ("nodesim", 0), err
        out = re.sub(r"\x1b\[[\d;]*m", "", out)
        assert doctest.OutputChecker().check_output(shown, out, LENIENCE), f"{command}\n{out}"
        written = [Path(path) for flag, path in pairwise(arguments) if flag in WRITING]
        assert all(path.stat().st_size for path in written)
        assert written or shown.strip(". \n")


def assert_passes(text, name, **names):
    test = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    failed, attempted = doctest.DocTestRunner(optionflags=LENIENCE).run(test)
    assert attempted
    assert not failed


@pytest.mark.parametrize("text", pages_with("pycon"))
def test_python_prints_what_is_shown(text):
    assert_passes(text, "the page")


@pytest.mark.parametrize("name", [it for it in nodesim.__all__ if it.islower()])
def test_docstrings(name):
    public = getattr(nodesim, name)
    if inspect.isfunction(public):
        assert_passes(public.__doc__, name, nodesim=nodesim)
    else:
        assert all(getattr(public, it).__doc__ for it in public.__all__)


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
