"""Marks on the bundled course: NumPy idioms, mistakes of form and follow-through."""

import json

import pytest
from support.commands import linux_only, run_cli
from support.files import ROOT, read_grades, read_results, write_files

pytestmark = [linux_only, pytest.mark.xdist_group("marks")]

REFERENCE = (ROOT / "reference/power_method/power_method.py").read_text()


def edit_reference(old, new):
    assert old in REFERENCE
    return REFERENCE.replace(old, new)


def replace_product(expression):
    return edit_reference("v = _normalize(A @ v)", f"v = _normalize({expression})")


IDIOMS = {
    "dot": replace_product("np.dot(A, v)"),
    "matmul": replace_product("np.matmul(np.transpose(A.copy()), v[: len(A)])"),
    "vector-dot": replace_product("v.dot(np.asarray(A))"),
    "symmetry": replace_product("A @ v if np.allclose(A, A.T) else None"),
    "identity": f"import scipy.sparse as sp\n{replace_product('(A + 0 * sp.eye(len(v))) @ v')}",
    "outer": edit_reference(
        "top_eigenpair(deflated, tol, rng)",
        "top_eigenpair(A, tol, rng)\n        A = A - lams[i] * np.outer(V[:, i], V[:, i])",
    ),
}
MISTAKES = {
    "entries": replace_product("A.toarray() @ v"),
    "rebuilds": replace_product("(A @ np.eye(len(v))) @ v"),
    "typo": edit_reference("return lam, v", "return lamb, v"),
    "transposed": edit_reference("return lams, V", "return lams, V.T"),
    "unrounded": edit_reference("math.ceil(math.log(d / eps) / gap)", "math.log(d / eps) / gap"),
    "hidden-crash": edit_reference("    return v\n", "    return v if len(v) != 100 else v[999]\n"),
}


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    root = tmp_path_factory.mktemp("marks")
    write_files(root / "in", {f"{name}.py": code for name, code in (IDIOMS | MISTAKES).items()})
    run_cli("grade", "power_method", root / "in", "--out", root / "out", cwd=ROOT)
    return root / "out"


@pytest.mark.parametrize("name", IDIOMS)
def test_numpy_idiom_on_an_operator_gets_full_marks(output_directory, name):
    assert read_grades(output_directory)[name]["score"] == "100"


def test_code_that_needs_entries_is_told_the_line(output_directory):
    assert read_grades(output_directory)["entries"]["power_method"] == "0"
    results = read_results(output_directory, "entries")
    assert "entries" in results
    assert "A.toarray() @ v" in results


def test_rebuilding_the_matrix_exceeds_the_budget(output_directory):
    assert float(read_grades(output_directory)["rebuilds"]["power_method"]) < 5
    assert "more products than the budget" in read_results(output_directory, "rebuilds")


def test_typo_in_a_function_that_others_call_is_charged_once(output_directory):
    row = read_grades(output_directory)["typo"]
    assert (row["score"], row["top_eigenpair"]) == ("70", "0")
    assert "Follow-through" in (output_directory / "students/typo/feedback.html").read_text()


@pytest.mark.parametrize(
    ("name", "question", "points", "diagnosis"),
    [
        ("transposed", "top_eigenpairs", 20, "transposed"),
        ("unrounded", "iterations_needed", 10, "not rounded"),
    ],
)
def test_mistake_of_form_keeps_about_70_percent(
    output_directory, name, question, points, diagnosis
):
    assert 0.6 <= float(read_grades(output_directory)[name][question]) / points <= 0.85
    assert diagnosis in read_results(output_directory, name)


def test_crash_in_a_hidden_check_names_the_exception_and_the_line(output_directory):
    checks = json.loads(read_results(output_directory, "hidden-crash"))["questions"][0]["checks"]
    failed = json.dumps([c for c in checks if c["hidden"] and c["outcome"] != "passed"])
    assert "IndexError" in failed
    assert "v[999]" in failed
    assert "out of bounds" not in failed
