"""One student's page, the feedback as the student sees it, and the submitted files."""

from flask import abort
from werkzeug import Response

from autograder.api.decide import list_history
from autograder.api.review import list_items
from autograder.grading.grade import describe_attempt
from autograder.reports.documents import detect_inline_type
from autograder.reports.publish import load_feedback
from autograder.reports.rendering import render_feedback_page, render_results
from autograder.web.context import create_directory_blueprint, get_grade, get_snapshot, render_view
from autograder.web.review import ITEM_HELPERS
from autograder.web.transfers import send_download
from autograder.web.work import get_file_url, list_code_blocks, list_documents

blueprint = create_directory_blueprint("students")


@blueprint.get("/student")
def show_student() -> str:
    snapshot, grade = get_snapshot(), get_grade()
    grades, student = snapshot.gradebook.grades, grade.student
    index = grades.index(grade)
    attempts = [
        (
            describe_attempt(student, attempt),
            attempt,
            snapshot.store.list_attempt_files(attempt.key),
        )
        for attempt in student.attempts
    ]
    return render_view(
        "student",
        grade=grade,
        previous=grades[index - 1] if index else None,
        following=grades[index + 1] if index + 1 < len(grades) else None,
        items=list_items(snapshot.gradebook, student.id),
        results=render_results(load_feedback(snapshot, grade, for_staff=True), for_staff=True),
        blocks=list_code_blocks(snapshot, grade, with_prose=True),
        documents=list_documents(snapshot, grade, skips_graded=True),
        attempts=attempts,
        history=list_history(snapshot, grade)[::-1],
        get_file_url=get_file_url,
        **ITEM_HELPERS,
    )


@blueprint.get("/feedback")
def show_feedback() -> str:
    return render_feedback_page(load_feedback(get_snapshot(), get_grade()))


@blueprint.get("/file/<attempt>/<int:index>")
def send_student_file(attempt: str, index: int) -> Response:
    """Files come from the database, never from a path. Only PDFs and images are shown inline."""
    store = get_snapshot().store
    files = store.list_attempt_files(attempt)
    file = files[index] if index < len(files) else abort(404, "There is no such file.")
    data = store.read_file(file.hash)
    if media_type := detect_inline_type(data):
        response = Response(data, mimetype=media_type)
        # Browsers do not start their PDF viewer in a sandbox. It has an origin of its own.
        response.headers["Content-Security-Policy"] = "script-src 'none'; frame-ancestors 'self'"
        return response
    response = send_download(data, file.path.rpartition("/")[2])
    response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response
