"""Finding the answers among one student's files."""

import stat
import zipfile

import pytest
from support.course import APPLY, DOUBLE, HALF, RIGHT, STUB, TINY
from support.files import build_notebook, build_tar, build_zip, write_files

from autograder.submissions.archives import list_directory
from autograder.submissions.definitions import DefinitionFinder
from autograder.submissions.sources import UngradableError, read_code
from autograder.submissions.uploads import read_upload

IGNORED_FILES = dict.fromkeys(
    [".ipynb_checkpoints/tiny-checkpoint.py", "__MACOSX/._tiny.py", "tiny.py~", ".git/tiny.py"],
    HALF,
)
UPLOADS = [
    {"Tiny.py": RIGHT},
    {"tiny (1).py": RIGHT},
    {"tiny-2.py": RIGHT, "notes.py": "x = 1"},
    {"tiny.py.txt": RIGHT},
    {"homework.py": RIGHT, "tiny.py": STUB},
    {"hw.py": RIGHT, "tiny.py": STUB, "tests/tiny.py": "def test(): pass"},
    {"Copy of tiny.ipynb": build_notebook(RIGHT), "tiny.py": "print(1)"},
    {"hw.py": RIGHT, "old/tiny.py": HALF, "tests/tiny.py": "from hw import *"},
    {"hw.py": RIGHT, "bench.py": f"import hw\n{DOUBLE}"},
    {"tiny.py": RIGHT, "tiny.ipynb": build_notebook("from tiny import *", STUB, "def f(): return")},
    {"tiny.py": RIGHT, "tiny.ipynb": build_notebook("import tiny", STUB, DOUBLE)},
    {"tiny.py": f"# In[1]:\n{RIGHT}", "tiny.ipynb": build_notebook("%pwd", RIGHT)},
    {
        "tiny.py": 'def double(x):\n """\n return 2x\n """\n pass',
        "tiny.ipynb": build_notebook(RIGHT),
    },
    {"hw.py": RIGHT, "tiny.ipynb": build_notebook("import hw")},
    {"starter/tiny.py": RIGHT, "scratch.py": DOUBLE},
    {"tiny.py": RIGHT, "v1/tiny.py": DOUBLE, "OldVersion/tiny.py": HALF},
    {"tiny.ipynb.py": RIGHT},
    {"tiny.py": RIGHT, "tiny_old.py": HALF},
    {"old/hw/tiny.py": RIGHT, "old/hw/Backup 2/tiny.py": HALF},
    {"tiny.py": RIGHT, "tiny.ipynb": build_notebook(STUB)},
    {"tiny.py": STUB, "tiny.ipynb": build_notebook(RIGHT)},
    {"a/b/tiny.py": RIGHT, **IGNORED_FILES},
    {"work.zip": build_zip({"hw\\tiny.py": RIGHT})},
    {"work.tar.gz": build_tar("./hw/tiny.py", RIGHT)},
    {"tiny.py": b"\xef\xbb\xbf" + RIGHT.replace("\n", "\r\n").encode()},
    {"tiny.py": f"# coding: latin-1\né = 1\n{RIGHT}".encode("latin-1")},
]


def find_candidates(directory, files):
    upload = read_upload(list_directory(write_files(directory, files)))
    return upload.find_candidates(TINY, DefinitionFinder(TINY.definitions, [STUB])).candidates


def read_main_code(candidate):
    submission = candidate.submission
    return read_code(submission.main, submission.files[submission.main])


def build_link_zip():
    member = zipfile.ZipInfo("tiny.py")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return build_zip({member: "../reference.py"})


@pytest.mark.parametrize("files", UPLOADS, ids=" ".join)
def test_likeliest_candidate_is_the_finished_work(tmp_path, files):
    assert RIGHT in read_main_code(find_candidates(tmp_path, files)[0])


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz", "zst"])
def test_tar_in_any_compression_is_read(tmp_path, compression):
    files = {
        "tiny.py": STUB,
        f"work.tar.{compression}".strip("."): build_tar("tiny.py", RIGHT, compression),
    }
    assert list(map(read_main_code, find_candidates(tmp_path, files))) == [RIGHT]


def test_stub_with_return_in_a_comment_is_no_candidate(tmp_path):
    files = {"tiny.py": STUB.replace("Error", "Error  # return it"), "solved.py": RIGHT}
    assert [each.path for each in find_candidates(tmp_path, files)] == ["solved.py"]


def test_many_data_files_within_the_limit_are_kept(tmp_path):
    files = {"tiny.py": RIGHT} | {f"data/{index}.txt": "1" for index in range(5100)}
    (candidate,) = find_candidates(tmp_path, {"work.zip": build_zip(files)})
    assert len(candidate.submission.files) == 5101


@pytest.mark.parametrize(
    "files",
    [
        {"tiny.py": DOUBLE, "scratch.py": f"import tiny\n{APPLY}"},
        {"tiny.py": f"from more import *\n{DOUBLE}", "more/__init__.py": APPLY},
        {"tiny.py": RIGHT.replace("def ", "def my_"), "tiny.ipynb": build_notebook(STUB)},
    ],
)
def test_file_with_the_expected_name_is_a_candidate(tmp_path, files):
    assert "tiny.py" in [each.path for each in find_candidates(tmp_path, files)]


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [
        ("s.pdf", b"%PDF", "no_code", "s.pdf"),
        ("s.py", "", "empty", "is empty"),
        ("s.py", RIGHT.encode("utf-16"), "unreadable", "UTF-8"),
        ("s.py", b"%PDF-1.7", "unreadable", "a PDF"),
        ("s.py", "{\\rtf1\\ansi\n" + RIGHT, "unreadable", "rich text"),
        ("s.py", "\n<!DOCTYPE html>\n" + RIGHT, "unreadable", "a web page"),
        ("s.ipynb", "{", "unreadable", "notebook"),
        ("s.ipynb", "{\n<<<<<<< HEAD\n=======\n>>>>>>> main\n}", "unreadable", "conflict markers"),
        ("s.zip", b"PK broken", "unreadable", "corrupt"),
        ("s.zip", build_zip({"../tiny.py": RIGHT}), "refused", "outside"),
        ("s.zip", build_zip({"/tiny.py": RIGHT}), "refused", "outside"),
        ("s.zip", build_link_zip(), "refused", "link"),
        (
            "s.zip",
            lambda: build_zip({"tiny.py": RIGHT, "x": bytes(101 << 20)}),
            "refused",
            "100 MB",
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_ungradable_upload_names_the_cause(tmp_path, name, content, status, cause):
    with pytest.raises(UngradableError, match=cause) as raised:
        find_candidates(tmp_path, {name: content() if callable(content) else content})
    assert raised.value.status == status


def test_link_in_a_directory_is_not_followed(tmp_path):
    write_files(tmp_path, {"secret.py": RIGHT, "s/README": ""})
    (tmp_path / "s/tiny.py").symlink_to(tmp_path / "secret.py")
    with pytest.raises(UngradableError, match="is a link"):
        find_candidates(tmp_path / "s", {})
