from pathlib import Path

import pytest

from dragoman.errors import UsageError
from dragoman.settings import Settings, find_settings, load_settings, overridden


def load(text):
    Path("dragoman.toml").write_text(text, encoding="utf-8")
    return load_settings(Path("dragoman.toml"))


def test_a_file_is_read_with_its_tables():
    settings = load(
        '\ufefftargets = "de"\neffort = "best"\nglossary = "terms.csv"\n'
        '[ddm]\ndecay = 1\n[strategies]\nlegal = "Which terms bind?"\n[engine.local]\nbeam = 2\n'
    )
    assert (settings.targets, settings.effort, settings.ddm.decay) == (("de",), "best", 1)
    assert settings.ddm.boundary == 0.05
    assert settings.strategies == {"legal": "Which terms bind?"}
    assert settings.engine == {"local": {"beam": 2}}
    assert Path(settings.glossary) == Path.cwd() / "terms.csv"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('efort = "fast"', "unknown setting 'efort': did you mean 'effort'?"),
        ('effort = "fastt"', "did you mean 'fast'?"),
        ("[ddm]\ndecai = 1", "unknown setting 'ddm.decai': did you mean 'decay'?"),
        ("seed = true", "'seed' must be a whole number"),
        ("temperature = -1", "'temperature' must be at least 0"),
        ("temperature = nan", "'temperature' must be at least 0"),
        ("ddm = 3", "'ddm' must be a table"),
        ('folder = "/"', "unknown setting 'folder'"),
        ("effort = ", "line 1"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_wrong_setting_is_named(text, cause):
    with pytest.raises(UsageError, match=r"^dragoman\.toml: ") as raised:
        load(text + "\n")
    assert cause in str(raised.value)


def test_a_key_in_the_file_is_refused_without_being_shown():
    with pytest.raises(UsageError) as raised:
        load('api_key = "sk-secret"')
    assert "sk-secret" not in str(raised.value)


def test_the_search_for_the_file_ends_at_the_repository(tmp_path):
    inner = tmp_path / "repository" / "docs"
    inner.mkdir(parents=True)
    (tmp_path / "dragoman.toml").touch()
    assert find_settings(inner) == tmp_path / "dragoman.toml"
    (inner.parent / ".git").mkdir()
    assert find_settings(inner) is None


def test_asking_for_an_effort_sets_aside_the_files_policy():
    settings = Settings(policy="all")
    assert overridden(settings, effort="fast").policy is None
    assert overridden(settings, effort="fast", policy="ddm").policy == "ddm"
    assert overridden(settings, effort=None).policy == "all"


def test_a_path_may_start_in_the_home_folder():
    assert Path(load('memory = "~/shop.sqlite"').memory) == Path.home() / "shop.sqlite"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"seed = {'1' * 5000}", "a number is too long"),
        (f"max_cost = {'1' * 400}", "'max_cost' is too large"),
        ('glossary = "a\\u0000"', "'glossary' holds a NUL"),
    ],
    ids=["digits", "size", "NUL"],
)
def test_a_value_that_nothing_could_use_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        load(text)
