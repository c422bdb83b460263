"""From a run's settings to a loop that is ready to advance."""

import importlib

import torch

from balm_core.engines.devices import choose_device
from balm_core.engines.graphs import missing_graphs
from balm_core.errors import BalmError
from balm_core.storage.folder import read_model
from trainers.budget import Size, Stint, budget
from trainers.data.material import Material, gather
from trainers.estimate import estimate_for
from trainers.journal import Journal
from trainers.loop import cpu
from trainers.loop.checkpoints import latest_checkpoint
from trainers.loop.loop import Loop
from trainers.loop.student import Student
from trainers.options import base_folder, languages_of
from trainers.recipes.networks import Seeded, Supplies
from trainers.recipes.workshop import Workshop


def set_up(journal: Journal) -> tuple[Workshop, Loop]:
    settings, team = journal.run.settings, journal.team
    checkpoint, refusals = latest_checkpoint(journal.work)
    if team.from_leader(lambda: checkpoint.position) != checkpoint.position:
        raise BalmError(f"To resume, every machine must see the same {journal.run.folder}.")
    journal.rewind(checkpoint.position.written)
    for refusal in refusals:
        journal.note(f"{refusal} The run goes on from step {checkpoint.position.step:,}.")
    name, notes = choose_device(settings.device)
    device = torch.device(name)
    if device.type == "cuda":
        device = torch.device("cuda", team.local_rank if team.size > 1 else device.index or 0)
        torch.cuda.set_device(device)

    base = read_model(folder) if (folder := base_folder(settings)) else None
    if base and journal.kept("base", str, lambda: base.manifest.fingerprint) != base.manifest.fingerprint:
        raise BalmError(f"The model in {folder} is no longer the one that this run started from.")
    languages = languages_of(settings)
    material = journal.kept("material", Material, lambda: gather(settings, languages, journal.progress))
    rows, lines = len(material.side(languages[0])), (len(material.alone(code)) for code in languages)
    characters = sum(len(side) for own in material.corpora for side in own.values()) / len(languages)
    size = Size(rows, characters, len(material.validation[languages[0]]), material.is_held_out, *lines)
    stints = journal.kept("budget", list[Stint], lambda: budget(settings, size, device.type != "cpu"))
    for note in (*notes, *material.notes):
        journal.note(note)
    if not checkpoint.position.step:
        journal.note(str(estimate_for(settings, stints, size, device.type != "cpu")))

    journal.progress("Building the model")
    own = importlib.import_module(f"trainers.recipes.{settings.recipe}")  # Each has `draft` and `recipe`.
    with Seeded(settings.seed):
        draft = own.draft(settings, Supplies(material, base, journal.progress))
    student = Student(draft.network, device, settings.precision)
    processes = f", with {team.size} processes" * (team.size > 1)
    journal.note(
        f"Training on {'the CPU' if device.type == 'cpu' else device} in {student.precision}{processes}."
    )
    cpu.keep_freed_memory()
    # Graphs that appear later must not change how a resumed run validates.
    has_graphs = journal.kept("graphs", bool, lambda: not missing_graphs(draft.network.config))
    in_int8 = has_graphs and device.type == "cpu"
    shop = Workshop(settings, material, stints, base, student, draft.tokenizers, journal, in_int8)
    return shop, Loop(shop, own.recipe(settings, shop), checkpoint)
