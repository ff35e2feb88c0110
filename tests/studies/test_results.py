import json
import random
from pathlib import Path

import numpy as np
import pytest
from fixtures_command import write_rows
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from study_material import ENDINGS, items, place_of, rate_all, sound_answer, stored

from dragoman.errors import UsageError
from dragoman.languages import ENGLISH, Language
from dragoman.studies.export import rated_rows
from dragoman.studies.making import Material
from dragoman.studies.ratings import Rating, observe
from dragoman.studies.report import study_report
from dragoman.studies.store import Store
from dragoman.studies.study import Item
from dragoman.studies.table import as_csv, read_ratings

BEST, MIDDLE, WORST = ENDINGS


def means(results):
    return {m: [round(each.value, 2) for each in c.values()] for m, c in results.means.items()}


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("fidelity-fluency", {"fidelity": [5, 3, 1], "fluency": [5, 4, 3]}),
        ("direct", {"score": [90, 60, 30], "z-score": [1.22, 0, -1.22]}),
        ("ranking", {"wins": [100, 50, 0], "rank": [1, 2, 3]}),
        (
            "post-editing",
            {"edit rate": [0, 20, 40], "seconds a word": [1, 1, 1], "keystrokes a word": [0, 2, 4]},
        ),
        ("comprehension", {"right answers": [100, 0, 0]}),
    ],
)
def test_each_kind_finds_the_better_system_and_exports_it_higher(kind, expected):
    store = stored(kind, 6, repeats=1)
    for rater in "ABCD":
        rate_all(store, rater)

    results = study_report(store.path).results

    assert means(results) == expected
    for agreement in results.agreement.values():
        assert (agreement.between.plain, agreement.within.plain) == (1, 1)
    rows = list(rated_rows(store.study, store.responses()))
    assert len(rows) == 6
    assert all(r["human"][BEST] > r["human"][MIDDLE] >= r["human"][WORST] for r in rows)


def test_noisy_raters_give_scipys_tests_and_scikit_learns_kappa():
    store, chance = stored("fidelity-fluency", 10, repeats=0.5), random.Random(0)
    first, again = {"A": {}, "B": {}}, {"A": {}, "B": {}}
    for rater in first:

        def noisy(kind, task, rater=rater):
            (text,) = task["translations"]
            given = 4 - place_of(text) + chance.choice([-1, 0, 0, 1])
            (again if text in first[rater] else first)[rater][text] = given
            return {"fidelity": given, "fluency": 3}

        rate_all(store, rater, noisy)

    results = study_report(store.path).results

    best, middle = (
        [np.mean([first[r][item.candidates[name]] for r in first]) for item in items(10)]
        for name in (BEST, MIDDLE)
    )
    found = results.comparisons[0]
    assert (found.measure, found.system, found.against) == ("fidelity", MIDDLE, BEST)
    assert found.paired.p == pytest.approx(stats.ttest_rel(best, middle).pvalue)
    assert found.independent.p == pytest.approx(
        stats.ttest_ind(best, middle, equal_var=False).pvalue
    )

    def kappa(one, other):
        return cohen_kappa_score([one[text] for text in other], list(other.values()))

    agreement = results.agreement["fidelity"]
    assert agreement.between.plain == pytest.approx(kappa(first["A"], first["B"]))
    assert agreement.within.plain == pytest.approx(
        np.mean([kappa(first[r], again[r]) for r in first])
    )
    assert np.isnan(results.agreement["fluency"].between.plain)


def test_systems_with_the_same_text_share_its_rating():
    texts = items(1)[0].texts
    item = Item("1", "Source", {"a": texts[0], "b": texts[0], "c": texts[2]})
    store = stored("ranking", material=Material(ENGLISH, Language("de"), [item]), repeats=0)
    rate_all(
        store, "A", lambda _, task: {"ranks": [1 + bool(place_of(t)) for t in task["translations"]]}
    )

    assert means(study_report(store.path).results) == {"wins": [75, 75, 0], "rank": [1.5, 1.5, 3]}


def test_a_table_of_ratings_holds_no_formula_and_reads_back():
    store = stored("direct", 5)
    rate_all(store, "=1+1")
    rate_all(store, "Zoë", lambda kind, task: {"score": sound_answer(kind, task)["score"] - 7})

    ratings = observe(store.study, store.responses()).ratings
    Path("r.csv").write_bytes(as_csv(ratings, store.study.items))

    assert b"\n=" not in Path("r.csv").read_bytes()
    ours, theirs = (study_report(path).results.means for path in (store.path, Path("r.csv")))
    assert ours == theirs


def test_an_export_does_not_replace_another_study(command):
    store = stored("direct", 2)
    rate_all(store, "Ada")
    Path("other.study").write_bytes(other := store.path.read_bytes())

    ran = command("study", "export", str(store.path), "-o", "other.study")

    ran.refused(2, "would overwrite other.study")
    assert Path("other.study").read_bytes() == other
    assert command("study", "export", store.path, "-o", "ratings.csv.gz").status == 0
    assert read_ratings(Path("ratings.csv.gz")).ratings[0].rater == "Ada"


def test_a_table_of_ratings_has_each_items_own_line():
    drawn = [Item("17", "One", {"a": "Eins"}), Item("903", "Two", {"a": "Zwei"})]

    table = as_csv([Rating("Ada", "2", "a", "score", 80)], drawn).decode("utf-8-sig")

    assert table.splitlines() == ["rater,item,system,measure,value,id", "Ada,2,a,score,80,903"]


def test_one_name_or_item_in_two_spellings_is_one():
    Path("r.tsv").write_bytes("item\tsystem\tscore\n1\tZoë\t２\n1.0\tZOE\u0308\t4\n".encode())

    (mean,) = study_report(Path("r.tsv")).results.means["score"].values()

    assert (mean.value, mean.items) == (3, 1)


def test_two_groups_rated_elsewhere_get_an_independent_test(command):
    control, trial = [3.5, 3.0, 4.0, 3.25], [4.5, 4.0, 5.0]
    rows = [f"c{n};control;{v}" for n, v in enumerate(control)]
    rows += [f"t{n};trial;{v}" for n, v in enumerate(trial)]
    text = "\n".join(["Participant;Group;Score", *rows, "t9;trial;"]).replace(".", ",")
    Path("groups.csv").write_text(text)

    (found,) = command("evaluate", "--study", "groups.csv", "--json").rows[0]["studies"]

    (comparison,) = found["comparisons"]
    assert (comparison["shared_items"], comparison["paired"]["p"]) == (0, None)
    theirs = stats.ttest_ind(trial, control, equal_var=False)
    assert comparison["independent"]["p"] == pytest.approx(theirs.pvalue)
    Path("groups.csv").write_text(text + "\nt10;trial;good")
    with pytest.raises(UsageError, match="line 10: 'good' is not a number"):
        study_report(Path("groups.csv"))


def test_from_a_runs_report_to_a_profile_that_chooses_as_the_raters_did(command, t5):
    # The raters prefer the text that the judge likes least.
    def contrary(kind, task):
        return {"score": 10 + 40 * place_of(task["translations"][0])}

    rows = [{"pair": "en-de", "source": i.source, "candidates": i.candidates} for i in items(20)]
    before = command("replay", write_rows("rows.jsonl", rows), "--policy=all", "--judge=basic")
    Path("report.jsonl").write_bytes(before.stdout)
    made = command("study", "create", "--report", "report.jsonl", "-o", "s.study")
    assert "20 of 20 segments, 66 tasks a rater" in made.stderr
    rate_all(Store(Path("s.study")), "Ann", contrary)

    assert command("study", "export", "s.study", "-o", "ratings.jsonl.gz").status == 0
    assert command("calibrate", "ratings.jsonl.gz", "-o", "team.profile").status == 0
    after = command("replay", "rows.jsonl", "--policy", "all", "--profile", "team.profile")

    records = json.loads(Path("team.profile").read_text())["records"]["en-de"]
    assert sorted(records, key=records.get) == [BEST, MIDDLE, WORST]
    chosen = [[row["choice"] for row in ran.rows].count(WORST) for ran in (before, after)]
    assert chosen[0] < 5 < 15 < chosen[1]


@pytest.mark.parametrize(
    ("old", "new"), [(b'"source"', b'"sourch"'), (b"CREATE INDEX", b"CREA\xffE INDEX")]
)
def test_a_study_with_a_changed_byte_is_called_damaged(old, new):
    path = stored("direct").path
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(UsageError, match="is damaged"):
        Store(path)
