"""Sign-in, Host and CSRF checks, and what a request can read."""

import io

import pytest
from support.course import RIGHT

from autograder.api.grade import GradeOptions
from autograder.storage.opening import open_workspace
from autograder.web.app import create_app
from autograder.web.state import AppState, ServedDirectory


@pytest.fixture
def client(classroom):
    classroom.grade({"s1/tiny.py": RIGHT, "s1/page.html": "<script></script>"})
    with open_workspace(classroom.output_directory) as workspace:
        directory = ServedDirectory(workspace)
        yield create_app(AppState([directory], "token", None, GradeOptions())).test_client()
        directory.close()


def sign_in(client):
    """Return the CSRF token."""
    assert client.get("/sign-in/token").status_code == 302
    with client.session_transaction() as session:
        return session["csrf_token"]


def test_every_route_needs_the_cookie(client):
    assert client.get("/sign-in/wrong").status_code == 403
    for rule in client.application.url_map.iter_rules():
        if rule.endpoint != "sign_in":
            path = rule.build(dict.fromkeys(rule.arguments, 1))[1]
            response = client.open(path, method="POST" if "POST" in rule.methods else "GET")
            assert response.status_code == 403, path
            assert b"s1" not in response.data


def test_another_host_is_refused(client):
    assert client.get("/sign-in/token", headers={"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize(
    ("has_token", "origin", "status"),
    [
        (False, "http://localhost", 403),
        (True, "http://localhost:9", 403),
        (True, "http://localhost", 303),
    ],
)
def test_form_needs_its_token_and_origin(client, classroom, has_token, origin, status):
    token = sign_in(client)
    form = {"student": "s1", "csrf_token": token if has_token else "", "next": "//other.example"}
    response = client.post("/1/decide/excuse", data=form, headers={"Origin": origin})
    assert (response.status_code, response.location or "/") == (status, "/")
    assert classroom.read_scores() == {"s1": "excused" if status == 303 else "10"}


def test_submitted_html_is_only_downloaded(client):
    sign_in(client)
    path = client.get("/1/student?id=s1").text.partition('">page.html')[0].rpartition('"')[2]
    response = client.get(path)
    assert response.data == b"<script></script>"
    assert response.mimetype == "application/octet-stream"
    assert response.headers["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    "path", ["/static/../app.py", "/1/file/..%2f..%2fx/0", "/2/", "/1/student?id=../x"]
)
def test_path_outside_the_directory_is_not_found(client, path):
    sign_in(client)
    assert client.get(path).status_code == 404


def test_invalid_upload_names_its_cause_and_stays_in_the_directory(client, classroom):
    form = {
        "csrf_token": sign_in(client),
        "policy": (io.BytesIO(b"deadlin = 1"), "../../../p.toml"),
    }
    response = client.post("/1/upload", data=form)
    assert (response.status_code, "deadlin" in response.text) == (400, True)
    assert list(classroom.root.rglob("p.toml")) == []
