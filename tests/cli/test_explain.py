from pathlib import Path

from fixtures_command import read_report, write_rows
from scripted import GERMAN, LAMP, ORDER

STEEP = "The bank was too steep for the old horse to climb in the rain."


def test_a_text_is_translated_and_explained_with_a_plot(command, t5):
    ran = command("explain", STEEP, "--to", "de", "--engine", t5, "--plot", "drift.svg")

    assert ran.status == 0, ran.stderr
    for shown in ("Pferd", "confidence", "consensus", "(chosen)", "boundary", "±0.050", "±0.041"):
        assert shown in ran.text
    assert "upper boundary: take the best" in Path("drift.svg").read_text(encoding="utf-8")


def test_a_reports_row_is_explained_by_its_id_and_users_text_stays_text(command):
    marked = f"[bold red]{ORDER}\x1b[2J"
    arguments = ("--to", "de", "--from", "en", "--engine", "scripted", "--effort", "fast")
    command("translate", *arguments, "--report", "r", stdin=f"{LAMP}\n{marked}\n")
    first, second = (
        command("explain", "--report", "r", "--id", row["id"]) for row in read_report("r")
    )

    assert GERMAN[LAMP] in first.text
    assert "unscored" in first.text
    assert f"[bold red]{ORDER}" in second.text
    assert "\x1b" not in second.text


def test_wrong_use_is_one_line(command):
    write_rows("other", [{"id": "1"}])

    command("explain").refused(2, "--report")
    command("explain", "--report", "other", "--id", "2").refused(2, "no such row")
    command("explain", "--report", "other").refused(2, "not a row of a Dragoman report")
    command("explain", "--report", "other", "--plot", "x.gif").refused(2, ".png")


def test_a_row_whose_drift_is_no_list_is_refused(command):
    command("explain", "--report", write_rows("r.jsonl", [{"drift": 5}])).refused(2, "not a row")
