"""Each staff command and page, on classes of several sizes: python -m benchmarks.scale [SIZE...]

The assignment is a small imported suite, so that the engine is most of the cost.
"""

import http.cookiejar
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from benchmarks.imported import TESTS, import_stacks, write_stacks_class
from benchmarks.measurement import AUTOGRADER, measure_autograder, print_header, print_row

COMMANDS = {
    "`grade`": "grade stacks ../in --out ../out --roster ../book.csv",
    "`grade`, nothing changed": "grade stacks ../in --out ../out",
    "`grade --student`": "grade stacks ../stacks.py --student student-00004 --out ../out",
    "`review`": "review ../out",
    "`decide override`": "decide ../out override student-00001 total 1 --reason appeal",
    "`history`": "history ../out",
    "`replay`": "replay ../out student-00009",
    "`export`": "export ../out --gradebook ../book.csv --scale --out ../upload.csv",
    "`feedback`": "feedback ../out --out ../feedback.zip",
    "`identical`": "identical ../out",
    "`term`": "term ../out --out ../term.csv",
    "`decide add-part`, which changes every page": "decide ../out add-part proof 5",
}
PAGES = {
    "class": "1/",
    "class, searched and sorted": "1/?q=student-0&sort=score",
    "student": "1/student?id=student-00009",
    "review": "1/review",
    "marking": "1/marking/next?part=proof",
    "decisions": "1/decisions",
    "identical work": "1/identical",
    "term": "term",
}
REPEAT_COUNT = 9


def _measure_pages(sign_in_url: str) -> Iterator[tuple[str, str]]:
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar()),
    )

    def fetch_page(url: str, **form: str) -> tuple[str, str, float]:
        """Return the final URL, the page, and the milliseconds, redirects included."""
        start, body = time.perf_counter(), urllib.parse.urlencode(form).encode() if form else None
        with opener.open(url, body) as response:
            return response.url, response.read().decode(), 1000 * (time.perf_counter() - start)

    def format_times(times: list[float]) -> str:
        return f"{statistics.median(times):.0f} ms, at most {max(times):.0f}"

    origin = sign_in_url.partition("sign-in")[0]
    token = re.search(r'name="csrf_token" value="(.*?)"', fetch_page(sign_in_url)[1])[1]
    fetch_page(f"{origin}settings", csrf_token=token, marker="marker-1")
    for name, path in PAGES.items():
        yield (
            f"page: {name}",
            format_times([fetch_page(origin + path)[2] for _ in range(REPEAT_COUNT)]),
        )
    url, times = fetch_page(origin + PAGES["marking"])[0], []
    for _ in range(REPEAT_COUNT):
        url, _, milliseconds = fetch_page(url, csrf_token=token, points="3")
        times.append(milliseconds)
    yield "saving a mark, and opening the next", format_times(times)


def measure_size(size: int, root: Path) -> dict[str, str]:
    course, cells = import_stacks(root, TESTS.replace("range(20)", "range(3)")), {}
    rows = "".join(f"{each.name},\n" for each in write_stacks_class(root / "in", size).iterdir())
    (root / "book.csv").write_text(f"Username,stacks [Total Pts: 100] |1\n{rows}")
    for name, arguments in COMMANDS.items():
        cost = measure_autograder(*arguments.split(), cwd=course)
        cells[name] = f"{cost.wall:.2f} s" + (f", {cost.megabytes} MB" if name == "`grade`" else "")
    command = [*AUTOGRADER, "serve", root / "out", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            cells.update(_measure_pages(server.stdout.readline().strip()))
        finally:
            server.terminate()
    return cells


if __name__ == "__main__":
    sizes, columns = list(map(int, sys.argv[1:])) or [30, 300, 3000], []
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(measure_size(size, Path(scratch)))
    print_header("students", *(f"{size:,}" for size in sizes))
    for name in columns[0]:
        print_row(name, *(column[name] for column in columns))
