"""The `console` blocks of the docs: each command succeeds, and prints the lines that follow it."""

import os
import re
import subprocess
import sysconfig

import pytest
from support.commands import linux_only
from support.files import ROOT

PAGES = [path for path in sorted(ROOT.glob("docs/*.md")) if "```console" in path.read_text()]
SEPARATOR = "--- exit code"


@linux_only
@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_worked_example_prints_the_documented_output(page, tmp_path):
    session = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.S))
    steps = [step.splitlines() for step in re.split(r"(?m)^\$ ", session)[1:]]
    script = "".join(f"{command}\necho {SEPARATOR} $?\n" for command, *_ in steps)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"EXAMPLES": str(ROOT / "docs/examples"), "PATH": path}
    result = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    outputs = re.findall(rf"(?s)(.*?){SEPARATOR} (\d+)\n", result.stdout)
    for (command, *expected), (output, exit_code) in zip(steps, outputs, strict=True):
        assert exit_code == ("1" if " check " in command else "0"), output + result.stderr
        for part in "\n".join(expected).split("...\n"):
            assert part in output
