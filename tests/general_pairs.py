"""Pairs with words that the starter's corpora lack: `python -m tests.general_pairs WORDNET OUT`.

The English is WordNet's examples, and Multi30k's captions that hold a rare word. t5-small writes the German.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import ctranslate2
from transformers import AutoTokenizer

from balm_core.corpora.corpus import Reading
from balm_core.corpora.reader import read_texts
from tests import corpora

T5, PROMPT = "google-t5/t5-small", "translate English to German: "
RARE = 5  # occurrences in the parallel text
LEAST_LIKELY = -0.6  # mean log-probability of a translation that is kept


def words(text):
    return re.findall(r"[a-z]+", text.lower())


def english(*names):
    reading = Reading(data_folder=str(corpora.ROOT / "data"))
    return [text for corpus in read_texts(names, "en", reading) for text in corpus.sides[0]]


def rare_captions():
    counts = Counter(word for text in english("multi30k", "tatoeba", "europarl") for word in words(text))
    return [text for text in english("multi30k:captions") if any(counts[w] < RARE for w in words(text))]


def examples(wordnet):
    """WordNet writes sentences as it writes phrases. One with a pronoun for a subject gets its full stop."""
    for path in sorted(Path(wordnet).glob("data.*")):
        for text in re.findall(r'"([A-Za-z][A-Za-z ,\'?!-]+)"', path.read_text(encoding="ascii")):
            is_sentence = text[0].isupper() or re.match(r"(he|she|they|we|it|you|there|th[ie]se?) ", text)
            is_sentence = is_sentence or re.search(r" (is|are|was|were|has|had|will|must|can) ", text)
            yield text[0].upper() + text[1:] + "." * text[-1].isalpha() if is_sentence else text


def translated(texts):
    tokenizer = AutoTokenizer.from_pretrained(T5)
    pieces = [
        tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer([PROMPT + t for t in texts]).input_ids
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = ctranslate2.converters.TransformersConverter(T5).convert(
            f"{scratch}/t5", quantization="int8"
        )
        translator = ctranslate2.Translator(folder, inter_threads=2, intra_threads=1)
        results = translator.translate_batch(
            pieces, max_batch_size=64, beam_size=1, return_scores=True, max_decoding_length=70
        )
        for text, result in zip(texts, results, strict=True):
            german = tokenizer.convert_tokens_to_string(result.hypotheses[0])
            # t5-small copies a word that it does not know, which would teach nothing but copying.
            copied = set(re.findall(r"\b[a-z]{5,}\b", text)) & set(words(german))
            if result.scores[0] > LEAST_LIKELY and len(copied) <= 1 and 0.7 < len(german) / len(text) < 1.8:
                yield german, text


def main(wordnet, out):
    texts = list(dict.fromkeys([*examples(wordnet), *rare_captions()]))
    print(f"{len(texts):,} lines")
    with Path(out).open("w", encoding="utf-8") as file:
        file.writelines(f"{german}\t{text}\n" for german, text in translated(texts))


if __name__ == "__main__":
    main(*sys.argv[1:])
