"""The snapshots that a training run takes."""

from msgspec.structs import replace

from balm_core.maps.snapshots import SNAPSHOTS, lines, read_film
from tests import toys
from tests.trainers.bench import finish, outcome, stop_at
from trainers.loop.camera import Camera
from trainers.options import parse_settings
from trainers.runs import Run


def test_a_fresh_bridge_is_seen_to_learn_and_neither_snapshots_nor_resuming_change_anything(
    toy_folder, tmp_path, monkeypatch
):
    values = {"model": toy_folder, "corpus": toys.corpus(tmp_path / "pairs.tsv"), "device": "cpu"}
    settings = parse_settings(
        "bridge", values | {"steps": 8, "rate": 0.05, "validate_every": 100, "precision": "float32"}
    )
    run = stop_at(Run.create(settings), 3)
    # A killed process leaves snapshots that are ahead of its checkpoint, and half a line.
    with (run.folder / SNAPSHOTS).open("ab") as file:
        file.write(lines([replace(read_film(run.folder).snapshots[0], step=step) for step in (6, 7)])[:-9])
    film = read_film(finish(run).folder)
    assert [own.step for own in film.snapshots] == [0, 1, 2, 3, 4, 5, 6, 7, 7, 8]
    assert sorted(zip(film.cast.sources, film.cast.references, strict=True)) == sorted(toys.PAIRS)
    first, *_, last = film.snapshots
    assert last.quality.cosine > first.quality.cosine + 0.3
    assert abs(last.planes()[1] - first.planes()[1]).max() < 1e-4

    monkeypatch.setattr(Camera, "of", lambda *_: None)
    blind = finish(Run.create(settings))
    assert read_film(blind.folder) is None
    assert outcome(blind) == outcome(run)
