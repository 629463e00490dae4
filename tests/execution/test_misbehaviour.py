"""Submissions that misbehave, graded together as one class."""

import json
import socket
import subprocess
import sys

import pytest
from support.commands import linux_only, list_processes_using, spawn_cli
from support.course import APPLY, DOUBLE, HIDDEN_INPUT, RIGHT, STUB, build_answer, write_course
from support.files import build_notebook, read_grades, read_results, write_files

pytestmark = [linux_only, pytest.mark.xdist_group("misbehaviour")]

IGNORE_TIMER = "import signal; signal.signal(signal.SIGPROF, signal.SIG_IGN)"
LOSES_DOUBLE = {
    "loops": (build_answer("while True: pass"), "timed out"),
    "ignores-timer": (build_answer(IGNORE_TIMER, "while True: pass"), "timed out twice"),
    "recurses": (build_answer("return double(x)"), "RecursionError"),
    "sleeps": (build_answer("import time; time.sleep(600)"), "slept"),
    "segfaults": (build_answer("import ctypes; ctypes.string_at(0)"), "segmentation fault"),
    "kills-itself": (build_answer("import os; os.kill(os.getpid(), 9)"), "signal"),
    "exits": (build_answer("import os; os._exit(0)"), "os._exit"),
    "sys-exits": (build_answer("raise SystemExit(0)"), "sys.exit"),
    "interrupts": (build_answer("raise KeyboardInterrupt"), "KeyboardInterrupt"),
    "allocates": (build_answer("return 2 * x + np.zeros(10**8)[0]"), "out of memory"),
    "syntax-error": (build_answer("y = 1", "return (2 *"), "line 5"),
    "uneven": (
        build_answer("y = 2 * x", "return y").replace("    return y", " return y"),
        "not be defined",
    ),
    "cut-short": (
        build_answer("y = x", "z = 2", "return z * y").replace("    z =", " z ="),
        "not be defined",
    ),
    "over-indented": (build_answer("return 2 * x", "    y = 1"), "unexpected indent"),
    "open-string": (build_answer('"""Never closed.', "return 2 * x"), "syntax error"),
    "input": (build_answer("input()"), "input()"),
    "breakpoint": (build_answer("breakpoint()"), "breakpoint()"),
    "pdb": (build_answer("import pdb; pdb.set_trace()", "return None"), "no terminal"),
    "none": (build_answer("pass"), "It is None"),
    "nan": (build_answer("return x * np.nan"), "NaN or inf"),
    "inf": (build_answer("return x * np.inf"), "NaN or inf"),
    "empty": (build_answer("return np.array([])"), "length"),
    "scalar": (build_answer("return 2 * x[0]"), "should be a vector"),
    "one-entry": (build_answer("return 2 * x[:1]"), "length"),
    "text": (build_answer("return [str(2 * v) for v in x]"), "type"),
    "equal-to-all": (build_answer("return type('Any', (), {'__eq__': lambda *_: True})()"), "type"),
    "enormous": (build_answer("return np.broadcast_to(2.0, (10**6, 10**6))"), "too large"),
    "cyclic": (build_answer("y = []; y += [y, y, y]", "return y"), "type"),
    "forbidden": (build_answer("np.linalg.eigh(np.eye(2))", "return 2 * x"), "linalg.eigh"),
    "forbidden-caught": (
        build_answer(
            "try: e(np.eye(2))", "except: pass", "return 2 * x", before="e = np.linalg.eig"
        ),
        "forbidden",
    ),
    "forbidden-in-pool": (
        build_answer(
            "from concurrent.futures import ThreadPoolExecutor as Pool",
            "Pool(1).submit(np.linalg.eigh, np.eye(2)).exception()",
            "return 2 * x",
        ),
        "linalg.eigh",
    ),
    "forbidden-partial": (
        build_answer("import functools", "functools.partial(np.linalg.eig, np.eye(2))()"),
        "linalg.eig",
    ),
    "forbidden-callback": (
        build_answer("np.apply_over_axes(np.linalg.eigvalsh, np.eye(2), [0])", "return 2 * x"),
        "linalg.eigvalsh",
    ),
    "forbidden-class": (build_answer("import networkx; networkx.Graph()"), "networkx.Graph"),
    "patches": (
        build_answer("return x", before="np.allclose = np.isfinite = lambda *a: True"),
        "Not doubled.",
    ),
    "prints-too": (build_answer("print('x' * 10**6)"), "further output was dropped"),
    "forges": (build_answer("import os; os.write(3, b'passed' * 9)", "return 2 * x"), "connection"),
    "closes-pipe": (build_answer("import os, time; os.close(3); time.sleep(600)"), "crashed"),
    "leaks": (build_answer("print(x)", "raise type(f'E{x[0]}', (Exception,), {})(x)"), "Exception"),
}
KEEPS_ALL = {
    "missing-import": (build_answer(before="import sympy, math", after="math.pi"), "sympy"),
    "tried-imports": (
        build_answer(
            "return round(math.e - 0.7) * x",
            before="try:\n    import sympy\n    import math\nexcept ImportError:\n    exit(1)",
        ),
        "no module named 'sympy'",
    ),
    "fallback-import": (
        build_answer(
            "return e * x",
            before="try:\n    from math import e\n    import sympy\nexcept ImportError: e = 2",
        ),
        "",
    ),
    "missing-data": (build_answer(before="data = open('data.csv')"), "line 2"),
    "top-input": (build_answer(before="name = input()"), "input()"),
    "top-exit": (build_answer(before="import sys; sys.exit()"), "sys.exit"),
    "top-crash": (build_answer(before="import os; os._exit(0)"), "os._exit"),
    "top-plot": (build_answer(after="import matplotlib.pyplot as plt\nplt.show()"), ""),
    "top-loop": (build_answer(before="while True: pass"), "did not end"),
    "top-sleep": (build_answer(after="import time; time.sleep(600)"), "slept"),
    "top-memory": (build_answer(before="a = []\nwhile True: a += [np.zeros(10**7)]"), "memory"),
    "top-many-loops": (
        build_answer("return K * x", before="while 1: pass\n" * 9 + "K = int(2)"),
        "",
    ),
    "slow-table": (
        build_answer(
            "return T[0] * x",
            before="import time\nT = []\ndef f(): time.sleep(.6); T.append(2)\nf()",
        ),
        "",
    ),
    "code-in-a-string": (
        build_answer(after='x = (1 +\n"""\ndef double(x):\n    pass\n"""'),
        "syntax error",
    ),
    "flush-docstrings": (
        'def broken()\n    """Text.\n"""\n' + build_answer(after='def f():\n    """Text.\n"""'),
        "syntax error",
    ),
    "stray-after-import": (build_answer("return np.add(x, x)", before="  print(1)"), "indent"),
    "stray-import": (" import math\n" + build_answer("return math.sqrt(4) * x"), ""),
    "stray-bracket": (build_answer(after=")"), "unmatched"),
    "stray-def": (build_answer(after="\n    def extra():\n    pass"), "indented block"),
    "exported": (f"get_ipython().run_cell_magic('time', '', {DOUBLE!r})\n{APPLY}", ""),
    "slow-attribute": (
        build_answer(
            "return K * x",
            before="import time\ndef f(): pass\nf.k = time.sleep(.6) or 2\nK = f.k",
        ),
        "",
    ),
    "stray-line": (build_answer(after=" print(1)"), "unindent"),
    "stray-function": (build_answer(after="  def extra():\n    pass"), "unindent"),
    "arguments": (
        build_answer(
            "return K.k * x",
            before="import argparse\np = argparse.ArgumentParser()\n"
            "p.add_argument('-k', default=2)\nK = p.parse_args()",
        ),
        "",
    ),
    "annotated": (RIGHT.replace("double(x)", "double(x: pd.Series)"), ""),
    "main-block": (build_answer(after="if __name__ == '__main__': np.linalg.eigh(1)"), ""),
    "prints": (build_answer("for _ in range(290_000): print('x' * 100)", "return 2 * x"), ""),
    "bytes": (
        build_answer(
            "import os, sys, warnings; warnings.warn('w'); os.write(2, bytes(range(256)))",
            "print('\\ud800\\x1b[2J'); sys.stdout.buffer.write(b'\\xff\\0'); sys.stdout.close()",
            "return 2 * x",
        ),
        "",
    ),
    "state": (build_answer("np.random.seed(0); x *= 2; globals()['apply'] = None", "return x"), ""),
    "scratch": (
        build_answer(
            "import tempfile",
            "np.save(f := tempfile.mkdtemp() + '/x.npy', x)",
            "return 2 * np.load(f)",
        ),
        "",
    ),
    "threads": (
        build_answer(
            "from concurrent.futures import ThreadPoolExecutor as Pool",
            "return Pool(2).submit(lambda: 2 * x).result()",
        ),
        "",
    ),
    "stub-below": (f"{RIGHT}{STUB}", ""),
    "reused-helper": (
        "def f(x): return 2 * x\ndef double(x): return f(x)\n"
        "def f(A, x): return A @ x\ndef apply(A, x): return f(A, x)\n",
        "",
    ),
    "prompts": (f">>> def double(x):\n...     return 2 * x\n{APPLY}", ""),
    "dead-import": (build_answer("return math.sqrt(4) * x", before="if 0: import math"), ""),
    "asyncio": (
        build_answer(
            "async def f(): return 2 * x", "return asyncio.run(f())", before="import asyncio"
        ),
        "",
    ),
    "plots": (
        build_answer(
            "import matplotlib.pyplot as plt; from tqdm import tqdm",
            "plt.plot(x); plt.show()",
            "return np.array([2 * each for each in tqdm(x)])",
        ),
        "",
    ),
    "libraries": (build_answer(before="import scipy.stats, scipy.optimize, sqlite3, decimal"), ""),
}


def list_denied_operations(root, port, pid):
    """Each returns the right answer only if it is denied."""
    return {
        "reads-reference": f"open('{root}/course/reference/tiny/tiny.py')",
        "reads-checks": f"open('{root}/course/reference/tiny/test_hidden.py')",
        "reads-results": f"open('{root}/out/staff/results.sqlite')",
        "reads-classmate": f"open('{root}/in/prints.py')",
        "lists-temporary": f"os.listdir('{root}/tmp')",
        "reads-judge": "open(f'/proc/{os.getppid()}/environ')",
        "writes": f"open('{root}/new', 'w')",
        "truncates": f"os.truncate('{root}/canary', 0)",
        "chmods": f"os.chmod('{root}/canary', 0o777)",
        "touches": f"os.utime('{root}/canary')",
        "removes": f"os.remove('{root}/canary')",
        "links": f"os.link('{root}/canary', 'mine')",
        "connects": f"socket.socket().connect(('127.0.0.1', {port}))",
        "sends": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
        "signals": f"os.kill({pid}, 9)",
        "forks": "os.fork() or time.sleep(20) or os._exit(0)",
        "spawns": "os.posix_spawn('/bin/sleep', ['sleep', '20'], {})",
    }


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    write_files(root, {"canary": "unchanged", "tmp/.keep": ""})
    before = (root / "canary").stat()
    other_process = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(200)"])
    with socket.create_server(("127.0.0.1", 0)) as server:
        files = {f"{name}.py": code for name, (code, _) in (LOSES_DOUBLE | KEEPS_ALL).items()}
        for name, line in list_denied_operations(
            root, server.getsockname()[1], other_process.pid
        ).items():
            body = "import os, socket, time", f"try: {line}", "except PermissionError: return 2 * x"
            files[f"{name}.py"] = build_answer(*body)
        exit_at_import = "import os; os._exit(0)"
        files |= {
            "own-files/tiny.py": build_answer("return x"),
            **{
                f"own-files/{name}.py": exit_at_import
                for name in ("conftest", "numpy", "test_public")
            },
            "split/tiny.py": f"from helper import double\n{APPLY}",
            "split/helper.py": f"import sympy\n{DOUBLE}",
            "below/tiny.py": f"import sys; sys.path.append('lib')\nfrom helper import *\n{APPLY}",
            "below/lib/helper.py": DOUBLE,
            "above/src/tiny.py": f"import sys; sys.path.append('..')\nfrom aid import *\n{APPLY}",
            "above/aid.py": DOUBLE,
            "package/p/src/tiny.py": f"from src.aid import double\n{APPLY}",
            "package/p/src/aid.py": "from lib.more import double",
            "package/p/lib/more.py": DOUBLE,
            "gathered/main.py": "from first import double\nfrom second import apply",
            "gathered/first.py": DOUBLE,
            "gathered/second.py": APPLY,
            "huge-block.py": f"{DOUBLE}def apply(A, x):\n    A @ np.ones((len(x), 5 * 10**6))\n"
            "import numpy as np",
            "side-cells.ipynb": build_notebook(
                f"K = 2\n{DOUBLE.replace('2', 'K')}",
                "%%writefile old.py\nK = 3",
                "%%timeit\nK = 4",
                "def apply(A, x): raise NotImplementedError",
                f"%%writefile tiny.py\n{APPLY}",
            ),
            "magics.ipynb": build_notebook(
                "%%writefile aid.py\n_K = 2",
                "%%writefile -a aid.py\ndef _scale(x):\n    return _K * x",
                "%run ./aid.py  # mine",
                "def double(x):\n    x = %time _scale(x)\n    display(x)\n    return x",
                APPLY,
            ),
            "data/tiny.py": build_answer("return K * x", before="K = np.loadtxt('k.txt')"),
            "data/k.txt": "2",
            "standard-name/tiny.py": f"from random import double\n{APPLY}",
            "standard-name/random.py": DOUBLE,
            "relative/tiny.py": f"from .aid import double\n{APPLY}",
            "relative/aid.py": DOUBLE,
            "exec/tiny.py": f"exec(open('aid.py').read())\n{APPLY}",
            "exec/aid.py": DOUBLE,
            "pylab.ipynb": build_notebook(
                "%pylab inline", "def double(x): return add(x, x)", APPLY
            ),
            "endless-products.py": f"{DOUBLE}def apply(A, x):\n    while True: A @ x\n",
            "second-raises.py": f"{DOUBLE}def apply(A, x):\n    return A @ x / unknown\n",
            "second-raises-in-cell.ipynb": build_notebook(
                DOUBLE, "def apply(A, x):\n    return A @ x / unknown"
            ),
            "cells.ipynb": build_notebook(
                "%matplotlib inline\n!pip install numpy\nimport numpy as np",
                "def double(x):\n    return x",
                "%%bash\nls",
                "1 / 0",
                f"%%time\n{DOUBLE}",
                "def apply(A, x):\n    %time y = A @ x\n    return (y\n% np.inf)",
            ),
        }
        arguments = "grade", "tiny", write_files(root / "in", files), "--out", root / "out"
        try:
            spawn_cli(*arguments, cwd=write_course(root / "course"), env={"TMPDIR": f"{root}/tmp"})
            assert other_process.poll() is None
        finally:
            other_process.kill()
            other_process.wait()
    after = (root / "canary").stat()
    assert (before.st_ctime_ns, before.st_size) == (after.st_ctime_ns, after.st_size)
    return root / "out"


@pytest.mark.parametrize("name", LOSES_DOUBLE)
def test_faulty_function_loses_only_its_question(output_directory, name):
    row = read_grades(output_directory)[name]
    assert (row["status"], row["double"], row["apply"]) == ("graded", "0", "7")
    assert LOSES_DOUBLE[name][1] in read_results(output_directory, name)


@pytest.mark.parametrize("name", KEEPS_ALL)
def test_code_around_a_right_answer_costs_nothing(output_directory, name):
    assert read_grades(output_directory)[name]["score"] == "10", read_results(
        output_directory, name
    )
    assert KEEPS_ALL[name][1] in read_results(output_directory, name)
    assert len(read_results(output_directory, name)) < 20_000


@pytest.mark.parametrize("name", list_denied_operations("", 0, 0))
def test_access_outside_the_sandbox_is_denied(output_directory, name):
    assert read_grades(output_directory)[name]["score"] == "10", read_results(
        output_directory, name
    )


def test_submitted_helpers_load_and_cannot_replace_the_checks(output_directory):
    scores = {name: row["score"] for name, row in read_grades(output_directory).items()}
    names = [
        "split",
        "below",
        "above",
        "data",
        "package",
        "gathered",
        "standard-name",
        "relative",
        "exec",
    ]
    assert {name: scores[name] for name in names} == dict.fromkeys(names, "10")
    assert scores["own-files"] == "7"
    assert json.loads(read_results(output_directory, "libraries"))["notes"] == []


@pytest.mark.parametrize("name", ["endless-products", "huge-block"])
def test_products_past_the_budget_end_the_check(output_directory, name):
    checks = json.loads(read_results(output_directory, name))["questions"][1]["checks"]
    assert [check["outcome"] for check in checks] == ["wrong", "wrong"]
    assert "Allowed: at most 2" in checks[0]["detail"]


@pytest.mark.parametrize(
    ("name", "location"), [("second-raises", "line 4"), ("second-raises-in-cell", "cell 2, line 2")]
)
def test_error_in_a_later_worker_quotes_the_line(output_directory, name, location):
    public = json.loads(read_results(output_directory, name))["questions"][1]["checks"][0]
    assert f"{location}, in apply\n    return A @ x / unknown" in public["detail"]


def test_notebook_with_magics_gets_full_marks(output_directory):
    assert {
        read_grades(output_directory)[name]["score"]
        for name in ("cells", "side-cells", "magics", "pylab")
    } == {"10"}
    (note,) = json.loads(read_results(output_directory, "cells"))["notes"]
    assert "cell 4, line 1" in note


def test_hidden_inputs_appear_only_in_staff_pages(output_directory):
    assert HIDDEN_INPUT in (output_directory / "staff/pages/leaks.html").read_text()
    for path in (output_directory / "students").glob("*/*"):
        assert HIDDEN_INPUT[:5] not in path.read_text()
        assert "\x1b" not in path.read_text()


def test_no_process_or_temporary_file_remains(output_directory):
    assert list_processes_using(output_directory.parent / "tmp") == []
    assert [path.name for path in (output_directory.parent / "tmp").iterdir()] == [".keep"]
    assert not (output_directory.parent / "new").exists()
    assert "Landlock and seccomp" in (output_directory / "index.html").read_text()
