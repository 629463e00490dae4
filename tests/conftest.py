import shutil

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

pytest.register_assert_rewrite("support")

from support.classroom import Classroom, create_verdict_cache  # noqa: E402
from support.course import write_course  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=10_000
)
settings.load_profile("seeded")


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "course")


@pytest.fixture(scope="session")
def verdict_cache(tmp_path_factory):
    return create_verdict_cache(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def classroom(tmp_path, verdict_cache):
    return Classroom(tmp_path, verdict_cache)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
