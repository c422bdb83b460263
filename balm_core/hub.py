"""Pretrained models by hub name or folder. Their own code is never run."""

import os
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from balm_core.corpora.corpus import Progress
from balm_core.corpora.labels import language_name, named_language
from balm_core.errors import BalmError, first_line

LONGEST = 512  # pieces, for a model that names no limit
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_LANGUAGE_TOKEN = re.compile(r"__(\w+)__|([a-z]{2,3}_[A-Z]\w+)")  # M2M-100's; NLLB's and mBART's
_OWNERS = {  # of the models that are known by a name without one
    "bert-": "google-bert",
    "distilbert-": "distilbert",
    "roberta-": "FacebookAI",
    "xlm-roberta-": "FacebookAI",
    "t5-": "google-t5",
    "flan-t5-": "google",
    "distilgpt2": "distilbert",
    "gpt2": "openai-community",
    "opus-mt-": "Helsinki-NLP",
}

# Given a configuration, the `from_pretrained` to use. It refuses a model by raising the end of a sentence.
Chooser = Callable[[Any], Callable[..., Any]]


def title(name: str) -> str:
    return Path(name).resolve().name if Path(name).is_absolute() else name


def load(name: str, choose: Chooser, progress: Progress) -> tuple[Any, Any]:
    """A tokenizer and its model. The network is used only for what is neither a folder nor cached."""
    is_here = os.path.exists(name)  # noqa: PTH110 - pathlib's raises on a name that is too long
    if is_here and not (Path(name) / "config.json").is_file():
        raise BalmError(f"{name} is not a model: a model is a folder with a manifest.json or a config.json.")
    if not (is_here or _HUB_NAME.fullmatch(name)):
        raise BalmError(f"There is no model folder called '{name}'.")
    # Otherwise transformers asks the hub, in the background, to convert older checkpoints such as Marian's.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    owner = next((own for start, own in _OWNERS.items() if name.startswith(start) and "/" not in name), "")
    spellings = [name, f"{owner}/{name}"] if owner and not is_here else [name]
    where = name if is_here else f"'{name}', which is not a folder, from Hugging Face"
    attempts = [(own, True) for own in spellings] + [(spellings[-1], False)] * (not is_here)
    for spelling, offline in attempts:
        if not offline:
            progress(f"Fetching {name} from Hugging Face", 0, 0)
        try:
            return _pretrained(spelling, choose, offline)
        except Exception as error:  # Its files may be wrong in any way, and each library has its own errors.
            failure = error
    raise BalmError(f"Cannot load {where}: {first_line(failure)}.") from failure


def _pretrained(name: str, choose: Chooser, offline: bool) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": offline}
    config = transformers.AutoConfig.from_pretrained(name, **safely)
    from_pretrained = choose(config)
    try:
        with warnings.catch_warnings(action="ignore"):  # Marian's recommends a package that it does not call.
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
    except TypeError as error:
        raise BalmError("a file of its tokenizer is missing") from error
    if len(tokenizer) < config.vocab_size / 2:  # transformers makes a blank one where the files are missing.
        raise BalmError("its tokenizer is missing")
    return tokenizer, from_pretrained(name, dtype=torch.float32, weights_only=True, **safely).eval()


def positions(config: Any) -> int:
    return getattr(config, "max_position_embeddings", LONGEST)


def longest(tokenizer: Any, config: Any) -> int:
    """In pieces, special tokens counted."""
    return min(positions(config), tokenizer.model_max_length)


def language_token(tokenizer: Any, language: str, name: str) -> str:
    """For a tokenizer that has a `src_lang`."""
    vocabulary = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
    return token_for(vocabulary, _LANGUAGE_TOKEN, language, name)


def token_for(vocabulary: Iterable[str], pattern: re.Pattern[str], language: str, name: str) -> str:
    for found in filter(None, map(pattern.fullmatch, sorted(vocabulary))):
        if named_language(found[1] or found[2], (language,)) == language:
            return found[0]
    raise BalmError(f"{name} does not list {language_name(language)} among its languages.")
