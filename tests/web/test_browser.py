"""The app's main paths in Chromium, on a real server."""

import re
import zipfile
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from support.classroom import Classroom
from support.commands import linux_only, wait_until
from support.course import HALF, RIGHT, build_answer
from support.files import build_notebook, build_zip, write_files
from support.server import start_server

pytestmark = linux_only
expect.set_options(timeout=60_000)

SCRIPT = "<img src=x onerror=alert(1)><script>alert(2)</script>"
OUTPUT = {"output_type": "display_data", "data": {"text/html": SCRIPT, "image/svg+xml": SCRIPT}}
FILES = {
    "s1/tiny.py": RIGHT,
    "s1/proof.md": "By induction, $2x = x + x$.",
    "s2/tiny.py": HALF,
    "s3/tiny.ipynb": build_notebook(f"# {SCRIPT}\n{HALF}", outputs=[OUTPUT], markdown=SCRIPT),
    "s4/tiny.py": HALF,
    "s4/tiny_final.py": RIGHT,
}
ROSTER = f"username,name\ns1,Student A\ns2,Student B\ns3,{SCRIPT}\ns4,Student D\ns5,Student E\n"


@pytest.fixture
def server(classroom):
    classroom.grade(FILES, roster=ROSTER)
    with start_server(classroom.output_directory) as server:
        yield server


@pytest.fixture
def open_page(browser):
    """Returns a function that signs a marker in. No page may run a script or use the network."""
    violations = []
    with ExitStack() as stack:

        def sign_in(server, marker="marker-1"):
            page = stack.enter_context(browser.new_context()).new_page()
            page.on("dialog", lambda dialog: (violations.append(dialog.message), dialog.accept()))
            page.on("pageerror", violations.append)
            page.on("request", lambda r: r.url.startswith(server.origin) or violations.append(r))
            page.goto(server.sign_in_url)
            page.get_by_label("Your name").fill(marker)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            return page

        yield sign_in
    assert violations == []


def click_button(page, name, scope=None):
    with page.expect_navigation():
        (scope or page).get_by_role("button", name=name).first.click()


def press_and_wait(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def add_rubric(classroom):
    classroom.run("review", "s4", "--accept")
    classroom.run("decide", "add-part", "proof", 5)
    classroom.run("decide", "rubric", "proof", "-2", "No base case")
    classroom.run("decide", "rubric", "proof", "-1", "Unclear")


def test_review_item_shows_a_diff_and_can_be_settled_and_undone(classroom, server, open_page):
    page = open_page(server)
    page.get_by_role("link", name=re.compile("^Review")).click()
    expect(page.locator(".diff")).to_contain_text("3 * x")
    click_button(page, "tiny_final.py")
    assert classroom.read_scores()["s4"] == "10"
    expect(page.locator("main")).to_contain_text("Nothing needs review")
    click_button(page, "Undo")
    assert classroom.read_scores()["s4"] == "needs_review"


def test_override_and_line_comment_reach_the_feedback(classroom, server, open_page):
    page = open_page(server)
    page.keyboard.press("/")
    page.keyboard.type("student b")
    press_and_wait(page, "Enter")
    page.locator("table.students").get_by_role("link", name="s2").click()
    page.get_by_label("Points", exact=True).fill("1,5")
    page.get_by_label("Reason, which the student reads").fill("On appeal")
    click_button(page, "Set points")
    page.locator(".source > i").nth(2).click(position={"x": 10, "y": 5})
    page.keyboard.type("Why three?")
    press_and_wait(page, "Enter")
    assert classroom.read_scores()["s2"] == "8.5"
    feedback = classroom.read_feedback("s2")
    assert all(text in feedback for text in ("On appeal", "Why three?", "return 3 * x"))


def test_class_wide_decision_changes_nothing_until_it_is_applied(classroom, server, open_page):
    page = open_page(server)
    page.goto(f"{server.origin}/1/decisions")
    details = page.locator("details", has_text="Not doubled")
    details.locator("summary").click()
    details.get_by_label("Points").fill("2")
    click_button(page, "Preview", details)
    expect(page.locator("table")).to_contain_text("s3")
    assert classroom.read_scores()["s2"] == "7"
    click_button(page, "Apply")
    assert [classroom.read_scores()[name] for name in ("s1", "s2", "s3")] == ["10", "9", "9"]


def test_marks_by_keyboard_survive_a_kill_and_follow_a_rubric_edit(classroom, server, open_page):
    add_rubric(classroom)
    page = open_page(server)
    page.goto(f"{server.origin}/1/marking/next?part=proof")
    expect(page.locator("math")).to_be_visible()
    page.keyboard.type("12")
    expect(page.locator("#total")).to_have_text("2")
    press_and_wait(page, "Enter")
    page.keyboard.type("1cSee 3 lines up")
    press_and_wait(page, "Control+Enter")
    expect(page.locator("main")).to_contain_text("2 of 4 marked")
    page.get_by_text("Edit the rubric").click()
    page.get_by_label("Points", exact=True).first.fill("-3")
    click_button(page, "Change")
    server.process.kill()
    classroom.run("report")
    scores = classroom.read_scores()
    assert (scores["s1"], scores["s2"], scores["s3"]) == ("11", "9", "awaiting_marks")
    assert "See 3 lines up" in classroom.read_feedback("s2")


def test_second_marker_of_the_same_work_is_told_and_keeps_the_form(classroom, server, open_page):
    add_rubric(classroom)
    first, second = (open_page(server, f"marker-{number}") for number in (1, 2))
    for page, key in ((first, "1"), (second, "2")):
        page.goto(f"{server.origin}/1/marking/next?part=proof")
        page.keyboard.press(key)
    for page in (first, second):
        press_and_wait(page, "Enter")
    expect(second.get_by_role("alert")).to_contain_text("marker-1 changed this")
    assert classroom.read_scores()["s1"] == "13"
    press_and_wait(second, "Enter")
    assert classroom.read_scores()["s1"] == "14"


def test_mark_is_saved_while_an_upload_is_being_graded(classroom, server, open_page):
    add_rubric(classroom)
    slow = build_answer("import time; time.sleep(0.1)", "return 2 * x")
    download = build_zip({f"late-{index}/tiny.py": f"{slow}# {index}" for index in range(10)})
    uploader, marker = open_page(server), open_page(server, "marker-2")
    marker.goto(f"{server.origin}/1/marking/next?part=proof")
    uploader.goto(f"{server.origin}/1/files")
    uploader.get_by_label("The LMS's zip").set_input_files(
        write_files(classroom.root, {"late.zip": download}) / "late.zip"
    )
    click_button(uploader, "Upload and grade")
    press_and_wait(marker, "Enter")
    assert (classroom.read_scores()["s1"], len(classroom.read_scores())) == ("15", 5)
    expect(uploader.locator("main")).to_contain_text("Finished.")
    assert (classroom.read_scores()["s1"], len(classroom.read_scores())) == ("15", 15)


def test_gradebook_and_feedback_can_be_downloaded(classroom, server, open_page):
    page = open_page(server)
    page.goto(f"{server.origin}/1/files")
    write_files(classroom.root, {"book.csv": "Username,Tiny [Total Pts: 10] |1\ns2,\ns4,\n"})
    page.get_by_label("The exported gradebook").set_input_files(classroom.root / "book.csv")
    click_button(page, "Fill in")
    expect(page.locator("main")).to_contain_text("s4 (needs_review)")
    with page.expect_download() as gradebook:
        page.get_by_text("Download the filled gradebook").click()
    assert gradebook.value.path().read_text().endswith("s2,7\ns4,\n")
    with page.expect_download() as feedback:
        page.get_by_text("Feedback for the LMS").click()
    with zipfile.ZipFile(feedback.value.path()) as archive:
        assert "s2/feedback.html" in archive.namelist()


def test_every_page_fits_390_pixels_and_runs_no_submitted_script(
    classroom, verdict_cache, open_page
):
    classroom.grade(FILES, roster=ROSTER)
    classroom.run("decide", "add-part", "proof", 5)
    other = Classroom(classroom.root / "other", verdict_cache)
    other.grade({"s1/tiny.py": HALF})
    with start_server(classroom.output_directory, other.output_directory) as server:
        page = open_page(server)
        page.set_viewport_size({"width": 390, "height": 800})
        paths = ["", "term", "1/student?id=s3", "1/feedback?id=s3", "1/compare?first=s2&second=s3"]
        paths += [
            f"{n}/{name}"
            for n in "12"
            for name in ("", "review", "marking", "decisions", "identical", "files")
        ]
        for path in [*paths, "1/marking/next?part=proof"]:
            assert page.goto(f"{server.origin}/{path}").ok, path
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        wait_until(lambda: "proof" in (classroom.output_directory / "index.html").read_text())
