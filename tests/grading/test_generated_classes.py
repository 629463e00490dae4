"""On generated classes with a known truth, each exported score is the true one or is withheld."""

import random

import pytest
from support.classroom import Classroom
from support.generated_classes import RENDERERS, generate_class, read_exported_scores


def export_class(classroom, lms, people, rng, uses_roster, download_count=1):
    """Return the exported cell of each person, by username."""
    renderer = RENDERERS[lms]
    people = rng.sample(people, len(people))
    gradebook = renderer.render_gradebook(people)
    staff_files = {"roster": gradebook} if uses_roster else {}
    if any(person.group for person in people) and uses_roster and lms != "Moodle":
        staff_files = {"roster": renderer.render_roster(people), "policy": 'group_column = "Team"'}
    for index in range(download_count):
        classroom.grade(renderer.render_download(people[index::download_count]), **staff_files)
    return read_exported_scores(classroom.export(gradebook)[0], people)


@pytest.mark.parametrize("uses_roster", [True, False])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lms", RENDERERS)
def test_exported_score_is_true_or_withheld_in_any_order(
    tmp_path, verdict_cache, lms, seed, uses_roster
):
    rng = random.Random(seed)
    # A Moodle assignment is for groups or for individuals, and never for both.
    grouped_count = {"Moodle": 30, "Brightspace": 0}.get(lms, 15) if seed % 2 else 0
    people = generate_class(rng, 30, 0.15, grouped_count)
    first, second = (
        export_class(Classroom(tmp_path / str(n), verdict_cache), lms, people, rng, uses_roster, n)
        for n in (1, 2)
    )
    truth = {person.username: person.true_score for person in people}
    assert {name: cell for name, cell in first.items() if cell not in ("", truth[name])} == {}
    assert sum(map(bool, first.values())) >= 10
    assert first == second


@pytest.mark.parametrize("lms", RENDERERS)
def test_clean_class_exports_every_score_without_an_item(classroom, lms):
    people = generate_class(rng := random.Random(0), 30, mess_rate=0)
    exported = export_class(classroom, lms, people, rng, uses_roster=True)
    assert exported == {person.username: person.true_score for person in people}
    assert "Nothing needs review" in classroom.run("review")
