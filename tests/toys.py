"""The real classes at toy size, and a corpus for them."""

import io
import json
import string

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from balm_core import config as c
from balm_core.network.balm import Balm
from balm_core.storage.manifest import Card

PIECES = ["<s>", "<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *string.digits, *".,!?äöü"]
VOCABULARY = c.Vocabulary(len(PIECES), start=0, pad=1, end=2, unknown=3)
# Czech without its accents, short enough for a toy that spells letter by letter.
PAIRS = [
    (f"{kdo} {dela}.", f"{who} {does}.")
    for kdo, who in (("Pes", "The dog"), ("Kocka", "The cat"), ("Ptak", "A bird"), ("Dite", "A child"))
    for dela, does in (("spi", "sleeps"), ("pije vodu", "drinks"), ("tady ceka", "waits here"))
]


def tokenizer():
    made = Tokenizer(models.Unigram([(piece, -1.0) for piece in PIECES], unk_id=3))
    made.pre_tokenizer, made.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    made.add_special_tokens(PIECES[:4])
    return made


def _network(width, pooling, decoders, bridges):
    torch.manual_seed(0)
    encoder = c.BertEncoderConfig(width, layers=1, heads=2, feed_forward=width, positions=48)
    languages = {
        code: c.LanguageConfig(c.Writing(name), VOCABULARY, encoder, pooling, decoders.get(code))
        for code, name in (("cs", "Czech"), ("en", "English"))
    }
    return Balm(c.ModelConfig("cs", "en", languages, bridges)).eval()


def starter_like(width=8):
    decoder = c.TransformerDecoderConfig(slots=2, layers=2, heads=2, feed_forward=width, positions=24)
    pooling = c.QueryPoolingConfig(slots=2, slot_width=4, heads=2, feed_forward=width)
    bridge = c.ResidualBridgeConfig(feed_forward=width)
    return _network(width, pooling, {"cs": decoder, "en": decoder}, {"cs": bridge, "en": bridge})


def thesis_like(width=8):
    """One direction, and no decoder for the source language."""
    decoder, bridge = c.GruDecoderConfig(width, positions=24), c.FeedForwardBridgeConfig((width, width))
    return _network(width, c.MeanPoolingConfig(), {"en": decoder}, {"cs": bridge})


def ids(texts):
    """[n, length], with control tokens and padding."""
    rows = [torch.tensor([VOCABULARY.start, *tokenizer().encode(own).ids, VOCABULARY.end]) for own in texts]
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=VOCABULARY.pad)


def taught(network, pairs, steps=60):
    """Far enough, in both directions, that it heeds a thought and ends its sentences."""
    czech, english = map(ids, zip(*pairs, strict=True))
    optimizer, pad = torch.optim.Adam(network.parameters(), 0.03, fused=True), VOCABULARY.pad
    for _ in range(steps):
        optimizer.zero_grad()
        for source, read, written in (("cs", czech, english), ("en", english, czech)):
            logits = network(source, read, read != pad, written[:, :-1])
            torch.nn.functional.cross_entropy(logits.mT, written[:, 1:], ignore_index=pad).backward()
        optimizer.step()
    return network


def save(network, folder, name="Toy"):
    network.save(
        folder, Card(name, description=name), {code: tokenizer() for code in network.config.languages}
    )
    return folder


def pretrained(folder, width=8):
    """A folder that stands in for an encoder from the hub. It knows every toy word, and a few others."""
    import transformers

    words = sorted({word for pair in PAIRS for text in pair for word in text[:-1].split()})
    letters = [*string.ascii_letters, *string.digits]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *".,!?'-", *letters, *(f"##{own}" for own in letters)]
    pieces = dict.fromkeys([*pieces, *words, "unused", "spare", "поезд"])
    shape = {"num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 48}
    config = transformers.BertConfig(
        vocab_size=len(pieces), hidden_size=width, intermediate_size=width, initializer_range=0.3, **shape
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    return folder


def marian(folder, pairs=PAIRS, source="cs", target="en", tags=(), kind="char"):
    """A random Marian model, with the files that opus-mt has."""
    import sentencepiece
    import transformers

    folder.mkdir()
    pieces = io.BytesIO()
    sentences = (text for pair in pairs for text in pair)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=sentences, model_writer=pieces, model_type=kind, num_threads=1, minloglevel=2,
        vocab_size=100, hard_vocab_limit=False,
    )  # fmt: skip
    known = sentencepiece.SentencePieceProcessor(model_proto=pieces.getvalue())
    names = ["</s>", "<unk>", *map(known.id_to_piece, range(3, len(known))), *tags, "<pad>"]
    for side in ("source", "target"):
        (folder / f"{side}.spm").write_bytes(pieces.getvalue())
    (folder / "vocab.json").write_text(json.dumps({name: number for number, name in enumerate(names)}))
    (folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": source, "target_lang": target}))
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 8}
    config = transformers.MarianConfig(
        **{f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()},
        vocab_size=len(names), d_model=8, max_position_embeddings=32, init_std=1.0, eos_token_id=0,
        pad_token_id=len(names) - 1, decoder_start_token_id=len(names) - 1,
    )  # fmt: skip
    torch.manual_seed(0)
    config.save_pretrained(folder)
    torch.save(transformers.MarianMTModel(config).state_dict(), folder / "pytorch_model.bin")
    return folder


def t5(folder, is_tied=True):
    """A random T5 that spells letter by letter, and lists the task of translating Czech."""
    import transformers

    pieces = ["<pad>", "</s>", "<unk>", ":", *PIECES[4:]]
    config = transformers.T5Config(
        vocab_size=len(pieces), d_model=12, d_kv=4, d_ff=8, num_layers=1, num_heads=2,
        decoder_start_token_id=0, tie_word_embeddings=is_tied,
        task_specific_params={"translation_cs_to_en": {}},
    )  # fmt: skip
    torch.manual_seed(0)
    model = transformers.T5ForConditionalGeneration(config)
    if not is_tied:
        model.lm_head = torch.nn.Linear(config.d_model, len(pieces), bias=False)
    model.save_pretrained(folder)
    transformers.T5Tokenizer([(piece, -1.0) for piece in pieces], extra_ids=0).save_pretrained(folder)
    return folder


def corpus(path, pairs=PAIRS, header=("cs", "en")):
    path.write_text("".join("\t".join(row) + "\n" for row in (header, *pairs)), encoding="utf-8")
    return path
