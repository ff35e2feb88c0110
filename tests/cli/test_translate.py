"""`dragoman translate` on plain text, as a real process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from fixtures_command import COMMAND, read_report
from mocks.chat import QUOTA_SPENT, ChatServer, completion, error
from mocks.deepl import DeepLServer
from scripted import ANSWER, GERMAN, LAMP, ORDER

from dragoman.memory.store import Memory

TO_GERMAN = ("translate", "--to", "de", "--engine", "scripted", "--judge", "basic")
FROM_ENGLISH = (*TO_GERMAN, "--from", "en")


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


def files():
    return sorted(path.name for path in Path().iterdir() if path.name != "dragoman-home")


def translate_well(call):
    return f"A note: {call.question}" if call.question else GERMAN[call.text]


def test_line_ends_blank_lines_and_margins_stay_where_they_were(command):
    layout = "\n  {}  \r\n\r\n \t\n- {}\r***\n{}"
    ran = command(*TO_GERMAN, write("in.txt", layout.format(LAMP, ORDER, LAMP)))

    assert ran.text == layout.format(GERMAN[LAMP], GERMAN[ORDER], GERMAN[LAMP])
    assert ran.status == 0
    assert "4 segments" in ran.stderr
    assert "2 calls, 0 need review" in ran.stderr


def test_a_real_model_works_offline_and_reports(command, t5):
    source = write("in.txt", "Thanks for your order.\n\nYour parcel is on its way 📦\n€227.72\n")
    ran = command(
        *("translate", source, "--to", "German", "--engine", t5, "-o", "out.txt", "--report", "r"),
        HF_HUB_OFFLINE="1",
    )

    assert ran.status == 0, ran.stderr
    thanks, blank, parcel, _ = Path("out.txt").read_text(encoding="utf-8").splitlines()
    assert (thanks, blank) == ("Vielen Dank für Ihre Bestellung.", "")
    assert "Paket" in parcel
    assert parcel.endswith(" 📦")
    first, _, price = read_report("r")
    assert (
        first.items()
        >= {
            "file": "in.txt",
            "target": "de",
            "source": "Thanks for your order.",
            "translation": thanks,
            "status": "translated",
            "needs_review": False,
            "reasons": [],
        }.items()
    )
    assert (first["asked"][0], price["asked"]) == (t5, [])


def test_standard_input_is_answered_line_by_line(plug_in):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, *TO_GERMAN], **pipes) as process:
        for text in (LAMP, ORDER):
            process.stdin.write(text.encode() + b"\n")
            process.stdin.flush()
            assert process.stdout.readline().decode() == GERMAN[text] + "\n"
    assert process.returncode == 0


def test_each_file_gets_its_own_language_and_each_target_its_own_file(command):
    write("a.txt", f"{LAMP}\n")
    write("b.txt", f"{GERMAN[ORDER]}\n")
    command(
        *TO_GERMAN, "a.txt", "b.txt", "--to", "pt_BR", "-o", "out/{lang}/{path}", "--report", "r"
    )

    pairs = {(row["file"], row["source_language"], row["target"]) for row in read_report("r")}
    assert pairs == {
        (name, source, target)
        for name, source in (("a.txt", "en"), ("b.txt", "de"))
        for target in ("de", "pt-BR")
    }
    assert Path("out/de/a.txt").read_text(encoding="utf-8") == f"{GERMAN[LAMP]}\n"
    assert Path("out/pt-BR/b.txt").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_in_each_encoding(command, encoding):
    text = "The café charges £50 for the naïve tourist’s lunch."
    Path("in.txt").write_bytes(f"{text}\r\n".encode(encoding))
    command(*TO_GERMAN, "in.txt", "--report", "r")

    assert [row["source"] for row in read_report("r")] == [text]


@pytest.mark.parametrize("text", ["", "\n\n", "42\n⭐\n"])
def test_input_with_no_words_needs_no_language(command, text):
    ran = command(*TO_GERMAN, stdin=text)
    assert (ran.status, ran.text) == (0, text)


def test_settings_come_from_the_file_and_options_win(command):
    write("dragoman.toml", 'targets = ["fr"]\nengines = ["scripted"]\njudge = "basic"\n')
    command("translate", "--report", "file", stdin=LAMP)
    command("translate", "--to", "DE", "--report", "option", stdin=LAMP)

    assert [read_report(name)[0]["target"] for name in ("file", "option")] == ["fr", "de"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("in.txt", "--to", "Klingonese"), "unknown language 'Klingonese'"),
        (("missing.txt",), "missing.txt"),
        (("binary.txt",), "binary"),
        (("short.txt",), "--from"),
        (("in.txt", "--engine", "locall"), "did you mean 'local'"),
        (("in.txt", "--engine", "deepl"), "DEEPL_AUTH_KEY"),
        (("in.txt", "--policy", "dmm"), "did you mean 'ddm'"),
        (("in.txt", "--effort", "more"), "--effort"),
        (("in.txt", "--encoding", "utf-9"), "unknown encoding"),
        (("in.txt", "--config", "bad.toml"), "unknown setting 'efort'"),
        (("in.txt", "--config", "engine.toml", "--engine", "local"), "'engine.local.beem'"),
        (("in.txt", "--report", "in.txt"), "in.txt"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(command, arguments, cause):
    write("in.txt", f"{LAMP}\n")
    write("short.txt", "Taxi\n")
    write("bad.toml", 'efort = "fast"\n')
    write("engine.toml", "[engine.local]\nbeem = 2\n")
    Path("binary.txt").write_bytes(bytes(range(256)) * 4)
    before = files()

    command(*TO_GERMAN, *arguments, "-o", "out.txt").refused(2, cause)
    assert files() == before


def test_a_pair_with_no_model_names_what_was_tried(command, mock_hub):
    ran = command("translate", "--from", "en", "--to", "ja", "-o", "out.txt", stdin=LAMP)

    ran.refused(2, "English to Japanese", "quickmt/quickmt-en-ja")
    assert not Path("out.txt").exists()


def test_ddm_asks_an_llm_for_an_analysis_and_then_a_translation_from_it(command):
    write(
        "dragoman.toml", '[strategies]\nlegal = "Which terms bind a {target} reader?"\nscene = ""\n'
    )
    with ChatServer(translate_well) as llm:
        arguments = ("--engine", "openai:m", "--policy", "ddm", "--report", "r")
        command(*FROM_ENGLISH, *arguments, stdin=LAMP, **llm.environment)

    (row,) = read_report("r")
    assert row["asked"][:2] == ["scripted", "openai:m+zero-shot"]
    bought = len(row["asked"]) - 2
    assert bought >= 1
    assert "openai:m+scene" not in row["asked"]
    zero_shot, *rest = llm.calls
    assert (zero_shot.question, zero_shot.analysis, len(rest)) == ("", "", 2 * bought)
    assert [call.analysis for call in rest[1::2]] == [translate_well(call) for call in rest[::2]]
    assert {call.body["temperature"] for call in llm.calls} == {0.5}


def test_best_asks_every_strategy_and_the_users_own(command):
    write("dragoman.toml", '[strategies]\nlegal = "Which terms bind a {target} reader?"\n')
    with ChatServer(translate_well) as llm:
        command(
            *FROM_ENGLISH, "--engine", "openai:m", "--effort", "best", stdin=LAMP, **llm.environment
        )

    questions = {call.question for call in llm.calls if call.question}
    assert len(questions) == 8
    assert any("Which terms bind a German reader?" in question for question in questions)


@pytest.mark.parametrize(
    "answer",
    [
        completion("Die Lampe schaltet", "length"),
        completion(None, refusal="No."),
        completion("I'm sorry, but I can't help with that request."),
        error(400),
    ],
)
def test_a_failed_later_engine_leaves_the_draft_and_is_counted(command, answer):
    with ChatServer(lambda call: answer) as llm:
        ran = command(
            *FROM_ENGLISH, "--engine", "openai:m", "--policy", "ddm", stdin=LAMP, **llm.environment
        )

    assert (ran.status, ran.text) == (0, GERMAN[LAMP])
    assert "1 segment kept the best candidate so far" in ran.stderr


def test_what_no_engine_could_translate_is_listed_with_status_3(command):
    with ChatServer(lambda call: call.text if call.text == ORDER else GERMAN[call.text]) as llm:
        ran = command(
            *("translate", "--to", "de", "--engine", "openai:m", "--effort", "fast"),
            stdin=f"{LAMP}\n{ORDER}\n",
            **llm.environment,
        )

    assert (ran.status, ran.text) == (3, f"{GERMAN[LAMP]}\n{ORDER}\n")
    assert "echoed" in ran.stderr


@pytest.mark.parametrize(
    ("script", "cause"), [({"key": "right"}, "OPENAI_API_KEY"), ({"outage": QUOTA_SPENT}, "quota")]
)
def test_a_bad_key_or_a_spent_quota_fails_the_run_at_once(command, script, cause):
    write("in.txt", f"{LAMP}\n{ORDER}\n{ANSWER}\n")
    with ChatServer(translate_well, **script) as llm:
        ran = command(
            *(*FROM_ENGLISH, "in.txt", "--engine", "openai:m", "--policy", "all", "-o", "out.txt"),
            **llm.environment
            | {"OPENAI_API_KEY": llm.key if "outage" in script else "sk-wrong-key"},
        )

    assert ran.status == 1
    assert cause in ran.stderr.splitlines()[-1]
    assert "sk-wrong-key" not in ran.stderr
    assert len(llm.requests) == 1
    assert files() == ["in.txt"]


def test_a_service_gets_the_script_and_says_when_it_cannot_promise_the_region(command):
    with DeepLServer(
        lambda text, code: {"ZH-HANT": "燈會在一小時後自動關閉。"}.get(code, GERMAN[LAMP])
    ) as deepl:
        arguments = ("translate", "--engine", "deepl", "--effort", "fast", "--to")
        chinese = command(*arguments, "zh_TW", stdin=LAMP, **deepl.environment)
        austrian = command(*arguments, "de-AT", stdin=LAMP, **deepl.environment)

    assert chinese.text == "燈會在一小時後自動關閉。"
    assert "cannot promise German (Austria)" in austrian.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs signals and a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_leaves_no_output(plug_in):
    import pty

    write("in.txt", f"{LAMP}\n{ORDER}\n")
    terminal, side = pty.openpty()
    arguments = ("translate", "in.txt", "--to", "de", "--engine", "openai:m", "--effort", "fast")
    with ChatServer(translate_well, delay=60) as llm:
        variables = os.environ | llm.environment | {"TERM": "xterm"}
        process = subprocess.Popen(
            [*COMMAND, *arguments, "-o", "out.txt"], stderr=side, env=variables
        )
        llm.wait_for_requests(1, timeout=120)
        process.send_signal(signal.SIGINT)
        assert process.wait(50) == 130
    os.close(side)
    shown = os.read(terminal, 1 << 16).decode()
    os.close(terminal)

    assert "0/2" in shown
    assert "Traceback" not in shown
    assert files() == ["in.txt"]


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "translate" in done.stdout
    assert "click" in loaded
    assert not loaded & {"torch", "ctranslate2", "numpy", "rich", "httpx2", "asyncio", "langcodes"}


def test_a_remembered_line_break_adds_no_line_to_a_stream(command):
    with Memory("memory.sqlite") as memory:
        memory.approve(LAMP, "en", "de", "Die Lampe geht\r\nnach einer Stunde aus.")

    ran = command(*FROM_ENGLISH, "--memory", "memory.sqlite", stdin=f"{LAMP}\n{ORDER}\n")

    assert ran.text.splitlines() == ["Die Lampe geht nach einer Stunde aus.", GERMAN[ORDER]]
