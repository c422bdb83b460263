"""Run folders, settings and reports, without training."""

import shlex
from pathlib import Path

import msgspec
import pytest

import trainers
from balm_cli.arguments import parse
from balm_core import BalmError
from tests import toys
from trainers.comparing import outcome
from trainers.events import Ending, Note, Status, Step, duration
from trainers.options import command_line, options, parse_settings
from trainers.runs import METRICS, RECORD, Follower, Run, run_folders


@pytest.fixture
def run():
    return Run.create(parse_settings("bridge", {}))


def test_python_trains_with_the_commands_options(bench, tmp_path):
    settings = {"model": bench.base, "corpus": bench.pairs, "steps": 2, "out": tmp_path / "new"}
    *_, last = trainers.train("bridge", run=tmp_path / "run", **settings)
    assert last == Ending("finished", f"Finished after 2 steps. The model is in {tmp_path / 'new'}.")
    assert Run.open(tmp_path / "run").status().model == str(tmp_path / "new")


def test_runs_of_one_second_get_their_own_folders_and_open_by_name(run):
    other = Run.create(run.settings)
    assert run_folders() == [other.folder, run.folder]
    assert Run.open(Path(other.name)) == other
    assert run.status().state == "new"


def test_a_run_whose_process_is_gone_is_not_running(run):
    run.write_status(Status("running", step=3, seconds_left=9))
    with run.locked():
        assert run.status().state == "running"
    assert (run.status().state, run.status().step, run.status().seconds_left) == ("interrupted", 3, None)


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format_version": 2}', "update BALM"), ("{", "run.json is damaged")]
)
def test_a_newer_or_damaged_record_is_refused(run, content, cause):
    (run.folder / RECORD).write_text(content)
    with pytest.raises(BalmError, match=cause):
        Run.open(run.folder)


def test_a_waiting_model_is_kept_under_a_safe_new_name_or_discarded(run, home):
    runs = [run, Run.create(run.settings), Run.create(run.settings)]
    for own in runs:
        toys.save(toys.starter_like(), own.model_folder)
        own.write_status(Status("finished", model=str(own.model_folder)))
    assert [own.keep("../a/b") for own in runs[:2]] == [home / "models/a-b", home / "models/a-b-2"]
    runs[2].discard()
    assert not any(own.model_folder.exists() or own.is_undecided(own.status()) for own in runs)
    run.delete()
    assert (home / "models/a-b/manifest.json").exists()


def test_a_follower_reads_whole_lines_only_and_notices_a_rewind(run):
    follower, path = Follower(run), run.folder / METRICS
    first, second, third = Note("a"), Step(1, {"loss": 2.0}, 0.1), Note("long enough to pass the old end" * 3)
    lines = msgspec.json.Encoder().encode_lines
    assert follower.read() == (False, [])
    path.write_bytes(lines([first, second])[:-9])
    assert follower.read() == (False, [first])
    path.write_bytes(lines([first, second]))
    assert follower.read() == (False, [second])
    path.write_bytes(lines([first, third]))
    assert follower.read() == (True, [first, third])


def test_paths_are_stored_whole_and_names_stay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a[1].tsv", "train.de", "~old.tsv"):
        (tmp_path / name).touch()
    given = {"corpus": ["a[1].tsv", "train", "~old.tsv", "multi30k"], "out": "new", "encoder": "someone/bert"}
    settings = Run.create(parse_settings("starter", given)).settings
    assert settings.corpus == (*(str(tmp_path / name) for name in given["corpus"][:3]), "multi30k")
    assert (settings.out, settings.encoder) == (str(tmp_path / "new"), "someone/bert")


@pytest.mark.parametrize(
    ("recipe", "values"),
    [
        (
            "finetune",
            {"stages": ["bridge", "decoder"], "reverse": True, "protection": 0, "model": "my model"},
        ),
        (
            "thesis",
            {"pinned": ["Wie geht's?", "-5 Grad", "-Ja"], "rate": 1e-5, "optimizer": "sgd", "seed": 0},
        ),
        ("language", {"language": "cs", "source_text": ["a.txt", "b.txt"], "epochs": 0.5}),
    ],
)
def test_the_command_that_is_shown_gives_the_same_settings(recipe, values):
    settings = parse_settings(recipe, values | {"corpus": ["my pairs.tsv", "multi30k"], "out": "new"})
    arguments = parse(shlex.split(command_line(settings))[1:])
    given = {option.name: getattr(arguments, option.name, None) for option in options(arguments.recipe)}
    assert parse_settings(arguments.recipe, given) == settings


@pytest.mark.parametrize(
    ("recipe", "values", "cause"),
    [
        ("dance", {}, "must be one of finetune, "),
        ("finetune", {"corpus": []}, "needs a corpus"),
        ("finetune", {"steps": "0"}, "Steps (--steps) cannot be '0'"),
        ("finetune", {"rate": "nan"}, "Learning rate (--rate) cannot be 'nan'"),
        ("finetune", {"stages": ["legs"]}, "one of bridge, decoder, encoder"),
        ("finetune", {"epoch": 3}, "unknown field `epoch`"),
        ("language", {}, "New language (--language) is missing"),
        ("language", {"language": "../cs"}, "its code, such as cs"),
    ],
)
def test_a_wrong_setting_is_named_with_what_is_allowed(recipe, values, cause):
    with pytest.raises(BalmError) as caught:
        parse_settings(recipe, {"corpus": "a.tsv"} | values)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("A cat eats.", "The dog  sleeps here.", "fixed"),
        ("A cat eats.", "The dog sleeps.", "better"),
        ("A cat eats.", "A cat eats.", "unchanged"),
        ("A cat eats.", "A cow eats.", "reworded"),
        ("The dog sleeps.", "A cat eats.", "broken"),
        ("The dog sleeps here.", "The dog sleeps here!", "broken"),
    ],
)
def test_outcomes(before, after, expected):
    assert outcome("The dog sleeps here.", before, after) == expected


def test_durations_are_round():
    assert list(map(duration, (0.2, 89, 600, 9000, 2e6))) == ["0 s", "89 s", "10 min", "2.5 h", "23 days"]
