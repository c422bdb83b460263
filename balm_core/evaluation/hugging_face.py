"""A translation model from Hugging Face, by name or folder, as a second opinion."""

import re
from collections.abc import Sequence
from typing import Any

from balm_core import hub
from balm_core.corpora.corpus import Progress
from balm_core.corpora.labels import language_name, named_language
from balm_core.errors import BalmError, first_line

BATCH = 16
BATCH_CHARACTERS = 3000  # padding counted, so that one long text does not slow a batch of short ones
_TARGET_TAG = re.compile(r">>(\w+)<<|<2(\w+)>")  # Marian's for several targets, and MADLAD's


class HuggingFaceSystem:
    block = 4 * BATCH

    def __init__(
        self, name: str, languages: tuple[str, str], device: str, beam: int, progress: Progress
    ) -> None:
        self.name = hub.title(name)
        self._languages, self.prefix, self._cut = languages, "", 0
        self._notes: list[str] = []
        self._search: dict[str, Any] = {"num_beams": beam, "do_sample": False, "num_return_sequences": 1}
        self.tokenizer, self.model = hub.load(name, progress, translates=True)
        try:
            self.model.to(device)
        except RuntimeError as error:
            raise BalmError(f"Cannot load {name}: {first_line(error)}.") from error
        self._longest = hub.longest(self.tokenizer, self.model.config)
        self._set_direction()

    def translate(self, texts: Sequence[str]) -> list[str]:
        order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
        outputs: dict[int, str] = {}
        while order:
            size = min(BATCH, 1 + BATCH_CHARACTERS // (1 + len(texts[order[0]])))
            batch, order = order[:size], order[size:]
            asked = [self.prefix + " ".join(texts[index].split()) for index in batch]
            outputs.update(zip(batch, self._generate(asked), strict=True))
        return [outputs[index] for index in range(len(texts))]

    def notes(self) -> list[str]:
        cut = f"{self.name} reads at most {self._longest} pieces, which cut {self._cut:,} of the sources."
        return self._notes + [cut] * bool(self._cut)

    def _generate(self, texts: list[str]) -> list[str]:
        self._cut += sum(len(ids) > self._longest for ids in self.tokenizer(texts).input_ids)
        read = self.tokenizer(
            texts, return_tensors="pt", padding=True, truncation=True, max_length=self._longest
        ).to(self.model.device)
        limit = min(3 * read.input_ids.shape[1] + 10, self._longest - 1)
        try:
            written = self.model.generate(
                read.input_ids, attention_mask=read.attention_mask, max_new_tokens=limit, **self._search
            )
        except (RuntimeError, ValueError, IndexError) as error:
            raise BalmError(f"{self.name} could not translate: {first_line(error)}.") from error
        # The start token, and after it any language token, which not every tokenizer counts as special.
        written = written[:, 1 + ("forced_bos_token_id" in self._search) :]
        return [text.strip() for text in self.tokenizer.decode(written, skip_special_tokens=True)]

    def _set_direction(self) -> None:
        """Each family of models is told its languages in another way."""
        source, target = self._languages
        tokenizer, config = self.tokenizer, self.model.config
        vocabulary = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
        if hasattr(tokenizer, "src_lang"):
            own, other = (hub.language_token(tokenizer, code, self.name) for code in self._languages)
            tokenizer.src_lang = own.strip("_")
            self._search["forced_bos_token_id"] = vocabulary[other]
        elif any(map(_TARGET_TAG.fullmatch, vocabulary)):
            self.prefix = hub.token_for(vocabulary, _TARGET_TAG, target, self.name) + " "
        elif "t5" in config.model_type:
            self.prefix = f"translate {language_name(source)} to {language_name(target)}: "
            tasks = getattr(config, "task_specific_params", None) or {}
            if f"translation_{source}_to_{target}" not in tasks:
                self._notes.append(
                    f"{self.name} was asked to “{self.prefix[:-2]}”, a task that it does not list."
                )
        for verb, key, wanted in (("reads", "source_lang", source), ("writes", "target_lang", target)):
            declared = named_language(getattr(tokenizer, key, None) or "", self._languages)
            if declared not in (None, wanted):
                raise BalmError(
                    f"{self.name} {verb} {language_name(declared)}, and what is asked for is from "
                    f"{language_name(source)} to {language_name(target)}."
                )
