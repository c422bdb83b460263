"""From a run's settings to a loop that is ready to advance."""

import importlib
import shutil
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from balm_core import paths
from balm_core.engines.devices import choose_device
from balm_core.engines.graphs import missing_graphs
from balm_core.errors import BalmError, explained
from balm_core.storage.folder import StoredModel, read_model, staged_folder
from trainers.budget import Size, Stint, budget
from trainers.data.material import Material, gather
from trainers.estimate import estimate_for
from trainers.handover import hand_over
from trainers.journal import Journal
from trainers.loop import cpu
from trainers.loop.checkpoints import Checkpoint, latest_checkpoint
from trainers.loop.loop import Loop
from trainers.loop.plan import Recipe
from trainers.loop.student import Pupil, Student
from trainers.options import base_folder, languages_of, teachers_of
from trainers.recipes.networks import Seeded, Supplies
from trainers.recipes.workshop import Workshop
from trainers.settings import AnyHybrid


def set_up(journal: Journal) -> tuple[Loop, Callable[[], None]]:
    """The loop, and what hands over the model when it is done."""
    settings = journal.run.settings
    checkpoint, device = taken_up(journal)
    base = _base(journal)
    languages = languages_of(settings)
    material = journal.kept("material", Material, lambda: gather(settings, languages, journal.progress))
    rows, lines = len(material.side(languages[0])), (len(material.alone(code)) for code in languages)
    characters = sum(len(side) for own in material.corpora for side in own.values()) / len(languages)
    size = Size(rows, characters, len(material.validation[languages[0]]), material.is_held_out, *lines)
    stints = journal.kept("budget", list[Stint], lambda: budget(settings, size, device.type != "cpu"))
    for note in material.notes:
        journal.note(note)
    if not checkpoint.position.step:
        journal.note(str(estimate_for(settings, stints, size, device.type != "cpu")))

    journal.progress("Building the model")
    if isinstance(settings, AnyHybrid):
        return _for_hybrid(settings, journal, material, stints, device, checkpoint)
    shop, recipe = _for_balm(journal, material, stints, device, base)
    return Loop(shop, recipe, checkpoint), partial(hand_over, shop)


def taken_up(journal: Journal) -> tuple[Checkpoint, torch.device]:
    """Where the run stands, with later events taken back, and the device on which it goes on."""
    settings, team = journal.run.settings, journal.team
    checkpoint, refusals = latest_checkpoint(journal.work)
    if team.from_leader(lambda: checkpoint.position) != checkpoint.position:
        raise BalmError(f"To resume, every machine must see the same {journal.run.folder}.")
    journal.rewind(checkpoint.position.written)
    for refusal in refusals:
        journal.note(f"{refusal} The run goes on from step {checkpoint.position.step:,}.")
    name, notes = choose_device(settings.device)
    for note in notes:
        journal.note(note)
    device = torch.device(name)
    if device.type == "cuda":
        device = torch.device("cuda", team.local_rank if team.size > 1 else device.index or 0)
        torch.cuda.set_device(device)
    return checkpoint, device


def _base(journal: Journal) -> StoredModel | None:
    """A run has its own copy of the starter, which an update of BALM may replace."""
    folder, copy = base_folder(journal.run.settings), journal.work / "starter"
    if folder is None:
        return None

    def keep_starter() -> None:
        if folder == paths.starter() and not copy.exists() and not journal.has_kept("base"):
            with explained(f"write to {journal.work}"), staged_folder(copy) as staging:
                shutil.copytree(folder, staging, copy_function=shutil.copyfile, dirs_exist_ok=True)

    journal.team.from_leader(keep_starter)
    base = read_model(copy if copy.exists() else folder)
    journal.check_base(folder, base.manifest.fingerprint)
    return base


def _for_balm(
    journal: Journal, material: Material, stints: list[Stint], device: torch.device, base: StoredModel | None
) -> tuple[Workshop, Recipe]:
    settings = journal.run.settings
    own = importlib.import_module(f"trainers.recipes.{settings.recipe}")  # Each has `draft` and `recipe`.
    with Seeded(settings.seed):
        draft = own.draft(settings, Supplies(material, base, journal.progress))
    student = Student(draft.network, device, settings.precision)
    enrol(student, journal)
    # Graphs that appear later must not change how a resumed run validates.
    has_graphs = journal.kept("graphs", bool, lambda: not missing_graphs(draft.network.config))
    in_int8 = has_graphs and device.type == "cpu"
    shop = Workshop(settings, material, stints, student, draft.tokenizers, journal, base, in_int8)
    recipe = own.recipe(settings, shop)
    if teachers_of(settings):
        from trainers.alignment.warm_start import warm_starts

        recipe |= warm_starts(shop)
    return shop, recipe


def _for_hybrid(
    settings: AnyHybrid, journal: Journal, material: Material, stints: list[Stint], device: torch.device,
    checkpoint: Checkpoint,
) -> tuple[Loop, Callable[[], None]]:  # fmt: skip
    # These import transformers, which fine-tuning a BALM model need not wait for.
    from trainers.alignment.workshop import HybridStudent, HybridWorkshop
    from trainers.recipes import hybrid

    with Seeded(settings.seed):
        draft = hybrid.draft(settings, journal)
    student = HybridStudent(draft.network, device, settings.precision)
    enrol(student, journal)
    shop = HybridWorkshop(settings, material, stints, student, draft.tokenizers, journal, draft.base)
    return Loop(shop, hybrid.recipe(settings, shop, draft.translator), checkpoint), shop.hand_over


def enrol(student: Pupil[Any], journal: Journal) -> None:
    place, size = "the CPU" if student.device.type == "cpu" else student.device, journal.team.size
    journal.note(f"Training on {place} in {student.precision}{f', with {size} processes' * (size > 1)}.")
    cpu.keep_freed_memory()
