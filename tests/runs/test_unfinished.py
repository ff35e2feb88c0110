"""Which failures of a further engine make the next run take a segment up again."""

import pytest
from project_files import LAMP, read, write
from scripted import Script

from dragoman.engines.base import Result


@pytest.mark.parametrize("lasting", [True, False])
def test_only_a_failure_that_may_pass_is_tried_again(project, lasting):
    second = Script("second", lambda _: Result(failure="no", lasting=lasting))
    project.set(engines=(project.script.spec, second.spec), policy="max-routing")
    write("en.txt", f"{LAMP}\n")
    project.run("en.txt", "de.txt")

    project.run("en.txt", "de.txt")

    assert project.sent == ([] if lasting else [LAMP])


def test_a_repeat_of_an_interrupted_segment_is_tried_again_too(project):
    second = Script("second", lambda _: Result(failure="down"))
    project.set(engines=(project.script.spec, second.spec), policy="max-routing")
    write("en.json", f'{{"a": "{LAMP}", "b": "{LAMP}"}}')

    project.run("en.json", "de.json")

    assert read("dragoman.lock").count('"unfinished": true') == 2
