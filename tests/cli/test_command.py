import json
import os
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "balm_cli"]


def test_text_standard_input_and_a_file_agree(balm, tmp_path):
    (tmp_path / "in.txt").write_text("Der Hund schläft.\r\n", encoding="utf-16", newline="")
    expected = (0, "The dog is sleeping.\n", "")
    assert balm("translate", "Der Hund schläft.") == expected
    assert balm("translate", "Der", "Hund", "schläft.") == expected
    assert balm("translate", stdin="Der Hund schläft.".encode()) == expected
    assert balm("translate", "--input", tmp_path / "in.txt") == expected


def test_one_line_comes_out_for_each_line_in(balm):
    text = "Wir haben den Schlüssel\ngestern im Garten\ngefunden.\n\n  Es schneit. Es schneit.\n…\n"
    lines = balm("translate", stdin=text.encode())[1].split("\n")
    assert lines[3:] == ["", "  It's snowing. It's snowing.", "…", ""]


def test_reverse_and_reconstruct(balm):
    assert balm("translate", "--reverse", "--beam", 1, "The dog is sleeping.")[1] == "Der Hund schläft.\n"
    assert balm("reconstruct", "--language", "EN", "The dog is sleeping.")[1] == "The dog is sleeping.\n"


def test_warnings_go_to_standard_error_with_their_line(balm):
    status, out, err = balm("translate", "Es schneit.\nПоезд")
    assert (status, out) == (0, "It's snowing.\nПоезд\n")
    assert err == "balm: line 2: Copied, because the model cannot read it: “Поезд”.\n"


def test_json_has_one_object_a_line(balm):
    _, out, err = balm("translate", "--json", "Es schneit.\u2028\nПоезд")
    first, second = map(json.loads, out.splitlines())
    assert first == {"source": "Es schneit.\u2028", "translation": "It's snowing.\u2028", "warnings": []}
    assert (len(second["warnings"]), err) == (1, "")


def test_json_alternatives_have_scores(balm):
    [sentence] = json.loads(balm("translate", "--json", "--alternatives", 2, "Der Hund schläft.")[1])[
        "sentences"
    ]
    scores = [candidate["score"] for candidate in sentence["candidates"]]
    assert len(scores) == 3
    assert scores[0] == max(scores)


def test_model_options_stand_before_or_after_the_command(balm, toy_folder):
    options = ["--model", toy_folder, "--device", "cpu", "--precision", "float32"]
    command = ["reconstruct", "--language", "cs", "Pes"]
    assert balm(*options, *command) == balm(*command, *options)
    assert balm(*options, *command)[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("translate --model nowhere Ja", "no model in nowhere"),
        ("translate --input nowhere.txt", "Cannot read nowhere.txt"),
        ("translate --input .", "Cannot read ."),
        ("translate --input a.txt Ja", "not both"),
        ("translate --beam 0 Ja", "beam must be"),
        ("translate --beam x Ja", "--beam"),
        ("translate --device tpu Ja", "tpu"),
        ("translate --alternatives 1 Ja", "needs --json"),
        ("translate", "--encoding"),
        ("reconstruct Ja", "--language"),
        ("reconstruct --language fr Ja", "not 'fr'"),
        ("dance", "dance"),
    ],
)
def test_a_mistake_gets_one_sentence_and_status_2(balm, arguments, cause):
    status, out, err = balm(*arguments.split(), stdin="Die Tür\n".encode("cp1252"))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_line_is_answered_before_the_next_arrives_in_utf8_whatever_the_locale():
    pipe, environment = subprocess.PIPE, os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen([*COMMAND, "translate"], stdin=pipe, stdout=pipe, env=environment) as process:
        process.stdin.write("Es schneit. 🎂\n".encode())
        process.stdin.flush()
        assert process.stdout.readline().decode().strip() == "It's snowing. 🎂"
    assert process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's /dev/full and its display variables")
class TestOnLinux:
    def test_a_full_disk_is_one_sentence(self):
        with open("/dev/full", "w") as full:  # noqa: PTH123
            done = subprocess.run(
                [*COMMAND, "translate", "Es schneit."], stdout=full, stderr=subprocess.PIPE, text=True
            )
        assert (done.returncode, done.stderr) == (
            2,
            "balm: Cannot write the output: No space left on device.\n",
        )

    @pytest.mark.parametrize(
        ("extra", "cause"), [({}, "no display"), ({"QT_QPA_PLATFORM": "xcb"}, "libxcb-cursor0")]
    )
    def test_a_window_that_cannot_open_says_why(self, extra, cause):
        bare = {
            k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
        }
        done = subprocess.run(COMMAND, env=bare | extra, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert cause in done.stderr
        assert "balm translate" in done.stderr
