"""Putting a hybrid together from a pretrained BERT and a pretrained translation model."""

from dataclasses import dataclass
from typing import Any

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers

from balm_core import hub
from balm_core.config import Vocabulary, Writing
from balm_core.corpora.corpus import Progress
from balm_core.errors import BalmError
from balm_core.evaluation.hugging_face import HuggingFaceSystem
from balm_core.hybrid.manifest import ENCODERS, TRANSLATORS, Half, HybridConfig
from balm_core.hybrid.network import Hybrid
from balm_core.network.pretrained import unlike_bert, vocabulary_of

UNUSED = -1e4  # the score of a piece that only the source language has


@dataclass(frozen=True)
class Translator:
    """A Marian or T5 model, set for one direction."""

    name: str
    model: Any
    tokenizer: Any
    task: list[int]  # the pieces before each sentence that say what to do with it
    notes: list[str]

    @property
    def positions(self) -> int:
        return hub.positions(self.model.config)


def load_translator(name: str, languages: tuple[str, str], progress: Progress) -> Translator:
    system = HuggingFaceSystem(name, languages, "cpu", 1, progress)
    model, tokenizer = system.model, system.tokenizer
    if model.config.model_type not in TRANSLATORS:
        raise BalmError(f"'{name}' is a {model.config.model_type} model, and alignment needs Marian or T5.")
    model.set_attn_implementation("eager")
    task = tokenizer(system.prefix.strip(), add_special_tokens=False).input_ids
    return Translator(name, model, tokenizer, task, system.notes())


def assemble(
    encoder: str, translator: Translator, languages: dict[str, Writing]
) -> tuple[Hybrid, dict[str, Tokenizer]]:
    """The network, with a random projection, and a tokenizer for each of `languages`, source first."""
    tokenizer, bert = hub.load(encoder)
    if bert.config.model_type not in ENCODERS:
        raise unlike_bert(encoder, bert)
    bert.set_attn_implementation("eager")  # The fused kernel's backward pass is slow on short sentences.
    (source, target), model, own = languages.items(), translator.model, translator.model.config
    positions = hub.positions(bert.config) - hub.first_position(bert)
    writer = _target_tokenizer(translator.tokenizer)
    unknown = writer.get_vocab()[translator.tokenizer.unk_token]
    controls = own.decoder_start_token_id, own.pad_token_id, own.eos_token_id, unknown
    vocabulary = Vocabulary(len(model.lm_head.weight), *controls)
    config = HybridConfig(
        Half(encoder, *source, vocabulary_of(bert, tokenizer), positions, _architecture(bert)),
        Half(translator.name, *target, vocabulary, translator.positions, _architecture(model)),
        len(translator.task),
        model.lm_head.weight is model.get_decoder().embed_tokens.weight,
    )
    return Hybrid(config, bert, model), {source[0]: tokenizer.backend_tokenizer, target[0]: writer}


def _architecture(model: Any) -> dict[str, Any]:
    return {key: own for key, own in model.config.to_dict().items() if not key.startswith("_")}


def _target_tokenizer(original: Any) -> Tokenizer:
    """Marian's is a SentencePiece model beside a table of ids, and becomes one `tokenizer.json`."""
    if original.is_fast:
        return original.backend_tokenizer
    model = original.spm_target
    scores = {model.id_to_piece(number): model.get_score(number) for number in range(len(model))}
    ids = original.target_encoder if original.separate_vocabs else original.encoder
    names = {number: piece for piece, number in ids.items()}
    pieces = [names.get(number, f"<unused{number}>") for number in range(max(names) + 1)]
    scored = [(piece, scores.get(piece, UNUSED)) for piece in pieces]
    tokenizer = Tokenizer(models.Unigram(scored, unk_id=ids[original.unk_token]))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer.add_special_tokens([original.eos_token, original.unk_token, original.pad_token])
    return tokenizer
