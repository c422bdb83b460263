"""A translation model from Hugging Face, by name or folder, as a second opinion."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from balm_core.corpora.corpus import Progress
from balm_core.corpora.labels import language_name, named_language
from balm_core.errors import BalmError, first_line

BATCH = 16
BATCH_CHARACTERS = 3000  # padding counted, so that one long text does not slow a batch of short ones
LONGEST = 512  # pieces, for a model that names no limit
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_TARGET_TAG = re.compile(r">>(\w+)<<|<2(\w+)>")  # Marian's for several targets, and MADLAD's
_LANGUAGE_TOKEN = re.compile(r"__(\w+)__|([a-z]{2,3}_[A-Z]\w+)")  # M2M-100's; NLLB's and mBART's


class HuggingFaceSystem:
    block = 4 * BATCH

    def __init__(
        self, name: str, languages: tuple[str, str], device: str, beam: int, progress: Progress
    ) -> None:
        self.name = Path(name).resolve().name if Path(name).is_absolute() else name
        self._languages, self._prefix, self._cut = languages, "", 0
        self._notes: list[str] = []
        self._search: dict[str, Any] = {"num_beams": beam, "do_sample": False, "num_return_sequences": 1}
        self._tokenizer, self._model = _load(name, device, progress)
        positions = getattr(self._model.config, "max_position_embeddings", LONGEST)
        self._longest = min(positions, self._tokenizer.model_max_length)
        self._set_direction()

    def translate(self, texts: Sequence[str]) -> list[str]:
        order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
        outputs: dict[int, str] = {}
        while order:
            size = min(BATCH, 1 + BATCH_CHARACTERS // (1 + len(texts[order[0]])))
            batch, order = order[:size], order[size:]
            asked = [self._prefix + " ".join(texts[index].split()) for index in batch]
            outputs.update(zip(batch, self._generate(asked), strict=True))
        return [outputs[index] for index in range(len(texts))]

    def notes(self) -> list[str]:
        cut = f"{self.name} reads at most {self._longest} pieces, which cut {self._cut:,} of the sources."
        return self._notes + [cut] * bool(self._cut)

    def _generate(self, texts: list[str]) -> list[str]:
        self._cut += sum(len(ids) > self._longest for ids in self._tokenizer(texts).input_ids)
        read = self._tokenizer(
            texts, return_tensors="pt", padding=True, truncation=True, max_length=self._longest
        ).to(self._model.device)
        limit = min(3 * read.input_ids.shape[1] + 10, self._longest - 1)
        try:
            written = self._model.generate(
                read.input_ids, attention_mask=read.attention_mask, max_new_tokens=limit, **self._search
            )
        except (RuntimeError, ValueError, IndexError) as error:
            raise BalmError(f"{self.name} could not translate: {first_line(error)}.") from error
        # The start token, and after it any language token, which not every tokenizer counts as special.
        written = written[:, 1 + ("forced_bos_token_id" in self._search) :]
        return [text.strip() for text in self._tokenizer.batch_decode(written, skip_special_tokens=True)]

    def _set_direction(self) -> None:
        """Each family of models is told its languages in another way."""
        source, target = self._languages
        tokenizer, config = self._tokenizer, self._model.config
        vocabulary = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
        if hasattr(tokenizer, "src_lang"):
            own, other = (self._token(vocabulary, _LANGUAGE_TOKEN, code) for code in self._languages)
            tokenizer.src_lang = own.strip("_")
            self._search["forced_bos_token_id"] = vocabulary[other]
        elif any(map(_TARGET_TAG.fullmatch, vocabulary)):
            self._prefix = self._token(vocabulary, _TARGET_TAG, target) + " "
        elif "t5" in config.model_type:
            self._prefix = f"translate {language_name(source)} to {language_name(target)}: "
            tasks = getattr(config, "task_specific_params", None) or {}
            if f"translation_{source}_to_{target}" not in tasks:
                self._notes.append(
                    f"{self.name} was asked to “{self._prefix[:-2]}”, a task that it does not list."
                )
        for verb, key, wanted in (("reads", "source_lang", source), ("writes", "target_lang", target)):
            declared = named_language(getattr(tokenizer, key, None) or "", self._languages)
            if declared not in (None, wanted):
                raise BalmError(
                    f"{self.name} {verb} {language_name(declared)}, and this evaluation is from "
                    f"{language_name(source)} to {language_name(target)}."
                )

    def _token(self, vocabulary: Iterable[str], pattern: re.Pattern[str], language: str) -> str:
        for found in filter(None, map(pattern.fullmatch, sorted(vocabulary))):
            if named_language(found[1] or found[2], self._languages) == language:
                return found[0]
        raise BalmError(f"{self.name} does not list {language_name(language)} among its languages.")


def _load(name: str, device: str, progress: Progress) -> tuple[Any, Any]:
    """The network is used only for a name that is neither a folder nor in Hugging Face's cache."""
    is_here = os.path.exists(name)  # noqa: PTH110 - pathlib's raises on a name that is too long
    if is_here and not (Path(name) / "config.json").is_file():
        raise BalmError(f"{name} is not a model: a model is a folder with a manifest.json or a config.json.")
    if not (is_here or _HUB_NAME.fullmatch(name)):
        raise BalmError(f"There is no model folder called '{name}'.")
    # Otherwise transformers asks the hub, in the background, to convert older checkpoints such as Marian's.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    try:
        try:
            return _pretrained(name, device, offline=True)
        except Exception:
            if is_here:
                raise
        progress(f"Fetching {name} from Hugging Face", 0, 0)
        return _pretrained(name, device, offline=False)
    except Exception as error:  # Its files may be wrong in any way, and each library has its own errors.
        where = name if is_here else f"'{name}', which is not a folder, from Hugging Face"
        raise BalmError(f"Cannot load {where}: {first_line(error)}.") from error


def _pretrained(name: str, device: str, offline: bool) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": offline}
    config = transformers.AutoConfig.from_pretrained(name, **safely)
    if not config.is_encoder_decoder:
        raise BalmError(f"it is a {config.model_type} model, which does not translate")
    try:
        with warnings.catch_warnings(action="ignore"):  # Marian's recommends a package that it does not call.
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
    except TypeError as error:
        raise BalmError("a file of its tokenizer is missing") from error
    if len(tokenizer) < config.vocab_size / 2:  # transformers makes a blank one where the files are missing.
        raise BalmError("its tokenizer is missing")
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        name, dtype=torch.float32, weights_only=True, **safely
    )
    return tokenizer, model.to(device).eval()
