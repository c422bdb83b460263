"""Does a mean-pooled BERT vector hold a sentence, and does a feed-forward bridge translate?"""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import msgspec
import numpy as np
import torch

from balm_core.network.pretrained import PretrainedEncoder, thesis_model
from balm_core.samples import samples
from trainers.budget import TARGET_AUTOENCODER, TRANSLATOR, WITH_ENCODER
from trainers.loop.plan import Recipe
from trainers.recipes import thesis
from trainers.recipes.networks import Draft, Supplies, writing
from trainers.studies.findings import Chart, Findings, Line, Table
from trainers.studies.lab import Lab
from trainers.studies.records import SOURCE, TARGET, Result
from trainers.studies.thoughts import as_array
from trainers.studies.trial import Bench, Trial

BATCH, PIECES = 40, 8192
PROBE_STEPS, AUTOENCODER_STEPS, TRANSLATOR_STEPS, TUNED_STEPS = 150, 3600, 1200, 80
TUNED_RATE = 1e-4
EXAMPLES = 4
MEASURED = 2048  # sentences, from which thoughts are standardised
AUTOENCODER = "thesis/autoencoder"


@dataclass(frozen=True)
class Manner:
    """How the decoder is taught. The defaults are the paper's."""

    rate: float = 1e-4
    forcing: float = 0.5
    is_standardised: bool = False

    def __str__(self) -> str:
        return f"rate-{self.rate:g}-forcing-{self.forcing:g}{'-standardised' * self.is_standardised}"


MANNERS = (Manner(), Manner(2e-3), Manner(2e-3, 1), *(Manner(rate, 1, True) for rate in (1e-3, 2e-3, 4e-3)))


class ThesisStudy:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._encoder = cache(self._load)
        self._general = {code: samples(code, "check") for code in (SOURCE, TARGET)}

    def findings(self) -> Findings:
        lab, manner = self._lab, self.manner()
        autoencoder, translator = self.autoencoder(manner), self._best_translator(manner)
        translators = [self.translator(manner, name) for name in lab.conditions.source_encoders]
        tuned = {own.name: self.tuned(manner, own) for own in (autoencoder, translator)}
        rows, lines = [], {code: list[Line]() for code in (SOURCE, TARGET)}
        for frozen in (autoencoder, *translators):
            start = 0
            for trial in filter(None, (frozen, tuned.get(frozen.name))):
                result, label = lab.run(trial), Path(trial.name).name
                assert result.general
                rows.append((*result.row(), result.general.bleu))
                lines[trial.reads].append(Line(label, result.points(start), label))
                start = result.steps
        probes = [(str(own), lab.run(self.probe(own)).best) for own in MANNERS]
        header = "Trial", *Result.COLUMNS, "General BLEU"
        tables = [
            Table(
                "Probes",
                ("Manner", "Val loss", "Val BLEU"),
                [(n, f"{p.loss:.2f}", p.bleu) for n, p in probes],
            ),
            Table("Scores", header, rows),
            self._examples(*map(lab.run, tuned.values())),
        ]
        charts = [
            Chart(title, f"Steps of {BATCH} sentences", "Validation BLEU", lines[code])
            for title, code in (("Autoencoder", TARGET), ("Translator", SOURCE))
        ]
        return Findings(tables, charts)

    def separate_languages(self) -> Draft:
        """A frozen source encoder, and the target's autoencoder as it was before it met a translation."""
        return self._with_autoencoder(self._lab.model(self._best_translator(self.manner()).name))

    def manner(self) -> Manner:
        return self._lab.best(MANNERS, self.probe)

    def probe(self, manner: Manner) -> Trial:
        stint = self._lab.stint(TARGET_AUTOENCODER, PROBE_STEPS, BATCH, manner.rate)
        whole = self.autoencoder(manner)
        return replace(whole, name=f"thesis/probe-{manner}", stints=[stint], is_tested=False, kept_as=None)

    def autoencoder(self, manner: Manner) -> Trial:
        """A long run takes a lower rate than the probe that it was chosen by."""
        stint = self._lab.stint(TARGET_AUTOENCODER, AUTOENCODER_STEPS, BATCH, manner.rate / 2, 6)
        draft = partial(self._draft, self._lab.conditions.source_encoders[0])
        recipe = partial(self._recipe, manner, TARGET)
        return Trial(
            AUTOENCODER, self._lab.material, [stint], draft, recipe,
            frozen=(TARGET,), reads=TARGET, general=self._general, kept_as="separate",
        )  # fmt: skip

    def translator(self, manner: Manner, encoder: str) -> Trial:
        """It goes on from the autoencoder."""

        def draft() -> Draft:
            return self._with_autoencoder(self._draft(encoder))

        stint = self._lab.stint(TRANSLATOR, TRANSLATOR_STEPS, BATCH, manner.rate / 4, 4)
        return Trial(
            f"thesis/translator-{Path(encoder).name}", self._lab.material, [stint], draft,
            partial(self._recipe, manner, SOURCE), frozen=(SOURCE, TARGET),
            general=self._general, kept_as="separate",
        )  # fmt: skip

    def tuned(self, manner: Manner, frozen: Trial) -> Trial:
        """Goes on from that trial, with the encoder that reads."""
        stint = self._lab.stint(frozen.stints[0].name + WITH_ENCODER, TUNED_STEPS, BATCH, TUNED_RATE, 2)
        return replace(
            frozen,
            name=f"{frozen.name}-tuned",
            stints=[stint],
            draft=partial(self._lab.model, frozen.name),
            recipe=partial(self._recipe, manner, None),
            frozen=tuple(code for code in frozen.frozen if code != frozen.reads),
        )

    def _best_translator(self, manner: Manner) -> Trial:
        self._lab.run(self.autoencoder(manner))
        trial = partial(self.translator, manner)
        return trial(self._lab.best(self._lab.conditions.source_encoders, trial))

    def _examples(self, autoencoder: Result, translator: Result) -> Table:
        """Evenly spaced, and not picked."""
        rows = []
        for texts, echoed, translated in (
            (self._lab.material.test, autoencoder.test, translator.test),
            (self._general, autoencoder.general, translator.general),
        ):
            assert echoed and translated
            columns = texts[TARGET], echoed.outputs, texts[SOURCE], translated.outputs
            rows += list(zip(*columns, strict=True))[:: -(-len(texts[TARGET]) // EXAMPLES)]
        return Table("Examples", ("English", "Its echo", "German", "Its translation"), rows)

    def _with_autoencoder(self, draft: Draft) -> Draft:
        draft.network.languages[TARGET] = self._lab.model(AUTOENCODER).network.language(TARGET)
        return draft

    def _load(self, name: str, code: str) -> PretrainedEncoder:
        return Supplies(self._lab.material, None, self._lab.progress).encoder(name, code, PIECES)

    def _draft(self, source_encoder: str) -> Draft:
        names = {SOURCE: source_encoder, TARGET: self._lab.conditions.target_encoder}
        encoders = {code: self._encoder(name, code) for code, name in names.items()}
        network = thesis_model({code: (writing(code), own) for code, own in encoders.items()})
        return Draft(network, {code: own.tokenizer for code, own in encoders.items()})

    def _recipe(self, manner: Manner, new: str | None, bench: Bench) -> Recipe:
        """The `thesis` recipe, at a rate that rises and falls. `new` is a language that no trial has used."""
        if new and manner.is_standardised:
            self._standardise(bench, new)
        settings = msgspec.structs.replace(
            self._lab.settings, encoders="later", teacher_forcing=manner.forcing
        )
        [(name, course)] = thesis.recipe(settings, bench).items()
        return {name: lambda: replace(course(), warm_up=0.06, decays=True)}

    @torch.no_grad()
    def _standardise(self, bench: Bench, code: str) -> None:
        """Give each number of the thought mean 0 and variance 1, through the encoder's last layer norm."""
        language, lessons, raw = bench.network.language(code), bench.lessons(code, code), bench.tables[code]
        sentences = [ids for text in bench.material.side(code)[:MEASURED] for (ids,) in lessons.alone(text)]
        thoughts = bench.runner().encode(sentences, code)
        mean, deviation = thoughts.mean(axis=0), thoughts.std(axis=0) + 1e-6
        norm = language.encoder.get_submodule(f"layers.{len(language.encoder.layers) - 1}.feed_forward_norm")
        weight, bias = norm.parameters()
        weight.div_(weight.new_tensor(deviation))
        bias.sub_(bias.new_tensor(mean)).div_(bias.new_tensor(deviation))
        moved = ((as_array(raw.values()) - mean) / deviation).astype(np.float16)
        bench.tables[code] = self._lab.archive.table(language)
        bench.tables[code] |= zip(raw, map(bytes, moved), strict=True)
