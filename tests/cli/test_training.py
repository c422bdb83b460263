import json
import shlex
import signal
import sys
from pathlib import Path

import pytest

from tests import toys
from tests.trainers.bench import checkpoints, start, stop_at, toy_supplies, wait
from trainers.job import stopping_on_signals, work_on
from trainers.options import parse_settings
from trainers.runs import Run, run_folders

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture(autouse=True)
def desk(tmp_path, toy_folder, monkeypatch):
    """The working directory holds `toy` and `pairs.tsv`."""
    monkeypatch.chdir(tmp_path)
    toys.corpus(tmp_path / "pairs.tsv")


def new_run(**values):
    return Run.create(parse_settings("bridge", {"corpus": "pairs.tsv", "model": "toy", "steps": 4} | values))


@toy_supplies()
def test_a_fine_tuned_folder_is_a_model(balm):
    status, out, err = balm("finetune", "pairs.tsv", "--out", "new", "--model", "toy", "--steps", 2)
    assert status == 0
    assert out.startswith("Your training data (12): BLEU ")
    assert err.endswith(f"The model is in {Path('new').absolute()}.\n")
    assert balm("translate", "--model", "new", "--precision", "float32", "Pes spi.")[0] == 0


def test_json_is_one_event_a_line_and_the_ending_comes_last(balm):
    command = shlex.split("--model toy train bridge pairs.tsv --out a/new --steps 3 --json")
    status, out, _ = balm(*command, "--pinned", "Pes\u2028spí.")
    kinds = [json.loads(line)["event"] for line in out.splitlines()]
    assert (status, kinds.count("step"), kinds[-2:]) == (0, 3, ["comparison", "ending"])
    assert set(kinds) == {"note", "phase", "step", "validation", "comparison", "ending"}


def test_runs_are_listed_with_their_true_state_and_resume_by_name(balm):
    stopped, damaged = stop_at(new_run(), 2), new_run()
    (damaged.folder / "run.json").write_text("{")
    assert [line.split()[:2] for line in balm("runs")[1].splitlines()] == [
        [damaged.name, "failed"],
        [stopped.name, "stopped"],
    ]
    assert balm("resume", stopped.name)[0] == 0
    _, listed = map(json.loads, balm("runs", "--json")[1].splitlines())
    assert (listed["run"], listed["state"], listed["step"]) == (str(stopped.folder), "finished", 4)
    assert "has finished" in balm("resume", stopped.name)[2]


def test_a_run_resumes_on_another_device_or_precision(balm):
    run = stop_at(new_run(device="cpu", precision="float32"), 2)
    assert balm("resume", run.name, "--device", "tpu")[0] == 2
    assert "in bfloat16" in balm("resume", run.name, "--precision", "bfloat16")[2]
    assert run.status().state == "finished"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("finetune pairs.tsv", "--out"),
        ("finetune --out new", "needs a corpus"),
        ("finetune nowhere.tsv --out new", "no file or corpus called 'nowhere.tsv'"),
        ("finetune multi30k --test nowhere.tsv --data-folder toy --out new", "'nowhere.tsv'"),
        ("finetune multi30k:nothing --out new", "the names are"),
        ("finetune empty.tsv --model toy --out new", "empty.tsv has no text"),
        ("finetune latin.tsv --model toy --out new", "--encoding"),
        ("finetune pairs.tsv --out toy", "already holds files"),
        ("finetune pairs.tsv --out pairs.tsv", "is a file"),
        ("finetune pairs.tsv --out pairs.tsv/a/new", "Cannot write the model to"),
        ("finetune pairs.tsv --out new --run-folder new/run", "for the model alone"),
        ("finetune pairs.tsv --out new --run-folder toy", "already holds files"),
        ("finetune pairs.tsv --out new --model nowhere", "no model in"),
        ("finetune pairs.tsv --out new --device tpu", "not 'tpu'"),
        ("finetune pairs.tsv --out new --device cuda:99", "cuda:99 does not work"),
        ("finetune pairs.tsv --out new --precision int8", "one of auto, bfloat16, float32"),
        ("finetune pairs.tsv --out new --rate fast", "--rate"),
        ("train --out new", "RECIPE"),
        ("train dance pairs.tsv --out new", "dance"),
        ("train language pairs.tsv --out new", "--language"),
        ("--model toy train thesis pairs.tsv --out new", "takes no --model"),
        ("train starter pairs.tsv --out new --encoder nobody/nothing", "Cannot load 'nobody/nothing'"),
        ("train starter pairs.tsv --out new --encoder ./nowhere/at/all", "no model folder"),
        ("train starter pairs.tsv --out new --encoder toy", "toy is not a model"),
        ("train starter pairs.tsv --out new --encoder bare", "its tokenizer is missing"),
        ("resume nowhere", "no run called nowhere"),
        ("resume nowhere --model toy", "takes no --model"),
    ],
)
def test_a_mistake_gets_one_sentence_and_status_2_and_leaves_nothing_behind(balm, arguments, cause):
    Path("empty.tsv").touch()
    Path("bare").mkdir()
    Path("bare/config.json").write_text('{"model_type": "bert"}')
    Path("latin.tsv").write_bytes("Pes spí.\tThe dog sleeps.\n".encode("cp1252"))
    status, out, err = balm(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1), err
    assert cause in err
    assert (run_folders(), Path("new").exists()) == ([], False)


@pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, where not even root can write")
def test_a_folder_that_cannot_be_written_is_refused_before_training(balm):
    status, _, err = balm("finetune", "pairs.tsv", "--model", "toy", "--out", "/proc/new")
    assert (status, err.count("\n"), run_folders()) == (2, 1, [])
    assert err.startswith("balm: Cannot write the model to /proc/new: ")


def test_a_run_that_fails_while_training_stays_listed(balm):
    status, _, err = balm(*shlex.split("train autoencoder pairs.tsv --model toy --out new --rate 1e6"))
    assert (status, "NaN" in err.splitlines()[-1]) == (2, True)
    assert balm("runs")[1].split()[1] == "failed"


@posix
def test_ctrl_c_saves_and_says_how_to_go_on(balm, tmp_path):
    paths = [tmp_path / "pairs.tsv", "--model", tmp_path / "toy", "--out", tmp_path / "new"]
    process = start(
        "-m", "balm_cli", "train", "bridge", *paths, "--run-folder", tmp_path / "my run", "--json"
    )
    assert any('"step"' in line and json.loads(line)["event"] == "step" for line in process.stdout)
    process.send_signal(signal.SIGINT)
    status, _, err = wait(process)
    run = Run.open(tmp_path / "my run")
    assert (status, run.status().state) == (130, "stopped")
    assert checkpoints(run)[-1].name == f"step-{run.status().step:09}.checkpoint"
    assert err.endswith(f"To go on: balm resume '{tmp_path / 'my run'}'\n")


@posix
@pytest.mark.parametrize(("kind", "step"), [("Note", 0), ("Step", 1)])
def test_a_request_to_terminate_stops_in_good_order(kind, step):
    run, handler = new_run(), signal.getsignal(signal.SIGTERM)
    with stopping_on_signals(run):
        for event in work_on(run):
            if type(event).__name__ == kind:
                signal.raise_signal(signal.SIGTERM)
    assert (event.message, len(checkpoints(run))) == (f"Stopped at step {step}.", step)
    assert signal.getsignal(signal.SIGTERM) == handler


def test_help_and_the_list_of_runs_need_no_torch():
    script = (
        "import sys, contextlib; from balm_cli.main import main\n"
        "for words in (['--help'], ['train', 'thesis', '--help'], ['runs']):\n"
        "    with contextlib.suppress(SystemExit): main(words)\n"
        "sys.exit(', '.join({'torch', 'transformers', 'PySide6'} & sys.modules.keys()) or None)"
    )
    status, out, err = wait(start("-c", script))
    assert (status, err) == (0, "")
    assert "--teacher-forcing" in out
