"""The pages of a class of 600, in a real browser."""

from support.commands import linux_only
from support.course import HALF, RIGHT, build_answer

MARKUP_ID = "=<img src=x onerror=alert(1)>\x1b[2J #?"


@linux_only
def test_static_report_sorts_filters_and_escapes(classroom, browser, tmp_path):
    files = {f"student-{i:03d}.py": (RIGHT, HALF, RIGHT)[i % 3] for i in range(598)}
    files[f"{MARKUP_ID}.py"] = build_answer("raise ValueError('</pre><script>alert(2)</script>')")
    assert "\x1b" not in classroom.grade(files | {"late.pdf": "%PDF"})
    assert next(iter(classroom.read_grades())).startswith("'=")

    with browser.new_page() as page:
        violations = []
        page.on("dialog", lambda dialog: (violations.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: violations.append(error))
        page.on(
            "request", lambda request: request.is_navigation_request() or violations.append(request)
        )
        page.goto((tmp_path / "out/index.html").as_uri())
        assert "late.pdf" in page.inner_text("#attention")
        assert "199 students · double · Not doubled." in page.inner_text("#mistakes")

        rows = page.locator("#students tbody tr")
        page.click("#more")
        assert rows.count() == 600
        page.click("th:has-text('Score')")
        assert [rows.nth(i).locator("b").inner_text() for i in (0, 1, 599)] == ["–", "7", "10"]
        page.fill("#search", "ONERROR")
        assert rows.count() == 1
        rows.locator("a").click()
        assert "<script>alert(2)</script>" in page.inner_text(".source")
        page.click("text=What the student sees")
        assert "7 of 10" in page.inner_text("body")
        assert violations == []
