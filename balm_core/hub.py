"""Pretrained models by hub name or folder. Their own code is never run.

The network is used only for a name that is neither a folder nor in Hugging Face's cache.
"""

import os
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from balm_core.corpora.corpus import Progress, silently
from balm_core.corpora.labels import language_name, named_language
from balm_core.errors import BalmError, first_line

LONGEST = 512  # pieces, for a model that names no limit
PATIENCE = 10  # seconds for the hub's first answer
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_LANGUAGE_TOKEN = re.compile(r"__(\w+)__|([a-z]{2,3}_[A-Z]\w+)")  # M2M-100's; NLLB's and mBART's
_OPTIONAL = re.compile(r"pooler|lm_head|final_logits_bias|embed_positions")  # unused, shared or not learned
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


def title(name: str) -> str:
    return Path(name).resolve().name if Path(name).is_absolute() else name


def load(name: str, progress: Progress = silently, *, translates: bool = False) -> tuple[Any, Any]:
    """A tokenizer and its model. Unless it `translates`, any model that reads text will do."""

    def read(spelling: str, options: dict[str, Any]) -> tuple[Any, Any]:
        import torch

        tokenizer, kind = _without_weights(spelling, options, translates)
        model, report = kind.from_pretrained(
            spelling, dtype=torch.float32, weights_only=True, output_loading_info=True, **options
        )
        # transformers fills in missing weights at random, and they would pass for the model's.
        for key in sorted(report["missing_keys"]):
            if not _OPTIONAL.search(key) and (translates or "decoder" not in key):
                raise BalmError(f"its weights lack {key}")
        return tokenizer, model.eval()

    return _from_nearest(name, read, progress)


def check(name: str, progress: Progress = silently) -> None:
    """Refuse what `load` would, as far as that can be told without the weights."""
    _from_nearest(name, _without_weights, progress)


def _from_nearest[Found](
    name: str, read: Callable[[str, dict[str, Any]], Found], progress: Progress
) -> Found:
    """`read` is given a name and the options for `from_pretrained`: a folder, the cache, or else the hub."""
    is_here = os.path.exists(name)  # noqa: PTH110 - pathlib's raises on a name that is too long
    if is_here and not (Path(name) / "config.json").is_file():
        raise BalmError(
            f"{name} is not a model that transformers reads: that is a folder with a config.json."
        )
    if not (is_here or _HUB_NAME.fullmatch(name)):
        raise BalmError(f"There is no model folder called '{name}'.")
    _quieten_libraries()
    owner = next((own for start, own in _OWNERS.items() if name.startswith(start) and "/" not in name), "")
    spellings = [name, f"{owner}/{name}"] if owner and not is_here else [name]
    where = name if is_here else f"'{name}', which is not a folder, from Hugging Face"
    for spelling, offline in [(own, True) for own in spellings] + [(spellings[-1], False)] * (not is_here):
        if not offline:
            progress(f"Fetching {name} from Hugging Face", 0, 0)
        try:
            if not offline:
                _check_reachable(spelling)
            return read(spelling, {"trust_remote_code": False, "local_files_only": offline})
        except Exception as error:  # Its files may be wrong in any way, and each library has its own errors.
            failure = error
            if isinstance(error, BalmError):  # A download would not change that.
                break
    raise BalmError(f"Cannot load {where}: {first_line(failure)}.") from failure


def _quieten_libraries() -> None:
    import transformers
    from huggingface_hub import constants

    # With telemetry, the client asks the hub for a list of coding agents even while it reads from its cache.
    # Its environment variable is read on import, which may have been before this.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    # Otherwise transformers asks the hub, in the background, to convert older checkpoints such as Marian's.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def _check_reachable(name: str) -> None:
    """One request. Without a connection, the client would try each file again and again for half a minute."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=PATIENCE)
    except errors.GatedRepoError as error:
        raise BalmError("its owner must grant access, and you must log in with 'hf auth login'") from error
    except (errors.RepositoryNotFoundError, errors.EntryNotFoundError) as error:
        raise BalmError("the hub has no such model") from error
    except Exception as error:  # The client passes on the errors of its HTTP library.
        cause = first_line(error).partition(". ")[0]
        raise BalmError(f"it has not been downloaded, and the hub cannot be reached ({cause})") from error


def _without_weights(name: str, options: dict[str, Any], translates: bool = False) -> tuple[Any, Any]:
    """The tokenizer, and the class that loads the model. A refusal is the end of a sentence."""
    import transformers

    config = transformers.AutoConfig.from_pretrained(name, **options)
    if translates and not config.is_encoder_decoder:
        raise BalmError(f"it is a {config.model_type} model, which does not translate")
    if not (translates or hasattr(config, "vocab_size")):
        raise BalmError(f"it is a {config.model_type} model, which does not read text")
    try:
        with warnings.catch_warnings(action="ignore"):  # Marian's recommends a package that it does not call.
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    except TypeError as error:
        raise FileNotFoundError("a file of its tokenizer is missing") from error
    # transformers makes a blank one where the files are missing. A model with two vocabularies names no size.
    if len(tokenizer) < getattr(config, "vocab_size", 0) / 2:
        raise FileNotFoundError("its tokenizer is missing")
    return (
        tokenizer,
        transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModel,
    )


def first_position(encoder: Any) -> int:
    """RoBERTa counts positions from just after the padding id."""
    return getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1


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
