import csv
import io
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
import torch
import transformers
from msgspec.structs import replace
from torch.nn.functional import cosine_similarity

from balm_core.config import Writing
from balm_core.errors import BalmError
from balm_core.geometry import census, job
from balm_core.geometry.job import measure
from balm_core.geometry.lineage import before_and_after
from balm_core.geometry.opening import open_encoder
from balm_core.geometry.records import Source
from balm_core.geometry.tables import words_csv
from balm_core.geometry.tally import batches
from balm_core.network.pretrained import load_encoder, thesis_model
from balm_core.network.pruning import pruned
from balm_core.storage.manifest import Card, read_manifest
from tests import toys
from tests.core.hybrid.parts import Parts

ENGLISH = [english for _, english in toys.PAIRS]
CZECH = [czech for czech, _ in toys.PAIRS]


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return Parts(tmp_path_factory.mktemp("encoders"))


def opened(name, language="en", part="own"):
    return open_encoder(Source(str(name), part), language, lambda *_: None)


def numbers(found):
    return np.array([(own.avg_sim, own.self_sim, own.intra_sim) for own in found.layers], float)


def pair_by_pair(sentences):
    """Each sentence is a list of (word, vector)."""

    def mean_cosine(vectors):
        return np.mean([float(cosine_similarity(*pair, dim=0)) for pair in combinations(vectors, 2)])

    words = defaultdict(list)
    for word, vector in (own for sentence in sentences for own in sentence):
        words[word].append(vector)
    stacks = [torch.stack([vector for _, vector in own]) for own in sentences]
    return (
        mean_cosine(torch.cat(stacks)),
        np.mean([mean_cosine(own) for own in words.values() if len(own) >= 5]),
        np.mean([float(cosine_similarity(own, own.mean(dim=0, keepdim=True)).mean()) for own in stacks]),
    )


@pytest.mark.parametrize("unit", ["word", "piece"])
def test_streaming_gives_what_the_definitions_give_pair_by_pair(parts, unit):
    texts = ["The ox sleeps.", "The ox drinks.", "A ox waits here.", "The ox sleeps.", "The dog, The ox."]
    tokenizer = transformers.AutoTokenizer.from_pretrained(parts.encoder)
    model, layers = transformers.AutoModel.from_pretrained(parts.encoder), defaultdict(list)
    for text in texts:
        read = tokenizer(text, return_tensors="pt")
        for layer, states in enumerate(model(**read, output_hidden_states=True).hidden_states):
            units = defaultdict(list)
            for place, word in enumerate(read.word_ids()):
                if word is not None:
                    name = text[slice(*read.word_to_chars(word))] if unit == "word" else read.tokens()[place]
                    units[word if unit == "word" else place, name].append(states[0, place].detach())
            layers[layer].append([(name, torch.stack(own).mean(dim=0)) for (_, name), own in units.items()])
    found = measure(parts.encoder, texts, unit=unit, device="cpu")
    assert numbers(found) == pytest.approx(np.array(list(map(pair_by_pair, layers.values()))), abs=1e-5)
    assert found.words == (
        {"The": 5, "ox": 5, ".": 5} if unit == "word" else {"The": 5, "o": 5, "##x": 5, ".": 5}
    )
    assert (found.sentences, len(found.sample)) == (5, found.occurrences)
    # The sample is the whole text here, so its cosines have AvgSim as their mean.
    assert found.cosines @ np.linspace(-0.99, 0.99, 100) == pytest.approx(numbers(found)[:, 0], abs=0.01)
    most, least = found.contextual()
    assert max(own.self_sim for own in most) <= least[-1].self_sim <= least[0].self_sim
    assert sorted(own.text for own in most + least) == sorted(found.words)


def test_every_tokenizer_finds_the_same_words_and_no_typed_control_token(parts, toy_folder):
    for name in (parts.encoder, parts.translator("marian"), parts.translator("t5"), toy_folder):
        split = opened(name).split
        sentence = split("The dog, A cat!", "word")
        assert sentence.units == ["The", "dog", ",", "A", "cat", "!"]
        assert sum(sentence.sizes) == len(sentence.ids) and split.after
        assert not {*split.before, *split.after} & set(split("[SEP] </s> <s>", "piece").ids)


def test_a_batch_needs_no_padding_and_a_repeated_sentence_is_read_once(parts):
    found = list(batches(Counter(ENGLISH * 3), opened(parts.encoder).split, "word"))
    assert all(len({len(own.sentence.ids) for own in batch}) == 1 for batch in found)
    assert sorted((own.text, own.copies) for batch in found for own in batch) == [
        (t, 3) for t in sorted(ENGLISH)
    ]


@pytest.mark.filterwarnings("ignore:Recommended")
def test_marian_is_measured_without_its_decoder_and_end_token(parts):
    folder = parts.translator("marian")
    found = measure(folder, ["Pes spi."], unit="piece", language="cs")
    read = transformers.AutoTokenizer.from_pretrained(folder)("Pes spi.", return_tensors="pt")
    states = (
        transformers.MarianMTModel.from_pretrained(folder).get_encoder()(**read).last_hidden_state[0, :-1]
    )
    assert len(found.layers) == 2
    assert found.vectors[-1].astype(float).sum(axis=0) == pytest.approx(
        torch.nn.functional.normalize(states).sum(dim=0).tolist(), abs=0.01
    )


def test_a_hybrid_is_seen_before_and_after_beside_its_mt_encoder_at_the_same_words(parts, monkeypatch):
    monkeypatch.setattr(census, "SAMPLED", 20)
    hybrid = parts.hybrid("t5")
    before, after, mt = (measure(own, CZECH, language="cs") for own in before_and_after(str(hybrid.folder)))
    assert [own.encoder for own in (before, after, mt)] == [
        "Toy (cs), before",
        "Toy (cs)",
        "t5 (cs), MT encoder",
    ]
    assert [own.is_projection for own in after.layers] == [False, False, False, True]
    assert numbers(after)[:3] == pytest.approx(numbers(measure(parts.encoder, CZECH)), abs=1e-5)
    assert before.layers[-1].avg_sim == pytest.approx(before.layers[-2].avg_sim, abs=1e-5)
    assert before.sample == after.sample == mt.sample
    assert {own.vectors[-1].shape for own in (before, after, mt)} == {(20, 12)}
    encoder, ids = opened(hybrid.folder, "cs"), hybrid.tokenizers["cs"].encode("Pes spi.").ids
    assert torch.allclose(
        encoder.states([ids[1:-1]])[-1], hybrid.network.states(torch.tensor([ids]))[0, 1:-1]
    )
    with pytest.raises(BalmError, match="reads Czech, not English"):
        measure(hybrid.folder, ENGLISH)


def test_before_training_is_the_parent_found_by_its_fingerprint(toy_folder, tmp_path):
    network, tokenizers = toys.starter_like(), dict.fromkeys(("cs", "en"), toys.tokenizer())
    torch.nn.init.normal_(network.language("cs").encoder.positions)
    card = Card("Child", parent=f"Toy ({read_manifest(toy_folder).fingerprint[:12]})")
    network.save(tmp_path / "child", card, tokenizers)
    before, after = (measure(own, CZECH, language="cs") for own in before_and_after(str(tmp_path / "child")))
    assert before.layers == measure(toy_folder, CZECH, language="cs").layers != after.layers
    network.save(tmp_path / "orphan", replace(card, parent="Gone (0123456789ab)"), tokenizers)
    for folder, cause in ((tmp_path / "orphan", "trained from Gone"), (toy_folder, "does not say")):
        with pytest.raises(BalmError, match=cause):
            measure(Source(str(folder), "before"), ENGLISH)


def test_before_training_is_the_pretrained_encoder_cut_down_as_the_model_was(parts, tmp_path):
    small = pruned(load_encoder(str(parts.encoder)), ENGLISH, size=140, layers=1)
    network = thesis_model({"cs": (Writing("Czech"), small), "en": (Writing("English"), small)})
    card = Card("Fresh", parent=f"absent, {parts.encoder}")
    network.save(tmp_path / "fresh", card, dict.fromkeys(("cs", "en"), small.tokenizer))
    before, after = (measure(own, ENGLISH) for own in before_and_after(str(tmp_path / "fresh")))
    assert numbers(before) == pytest.approx(numbers(after), abs=1e-6) and len(before.layers) == 2


def test_odd_texts_give_numbers_or_nothing_and_a_note(parts):
    [one, *_] = measure(parts.encoder, ["dog"]).layers
    assert (one.avg_sim, one.self_sim, one.intra_sim) == (None, None, pytest.approx(1))
    assert numbers(measure(parts.encoder, ["dog"] * 9)) == pytest.approx(1)
    cut, unknown, rare = measure(parts.encoder, ["a" * 60, "§ ¶"]).notes
    assert "46 pieces, which cut 1" in cut and "4% of" in unknown and "SelfSim is not defined" in rare
    for texts, cause in (
        ([], "no sentence"),
        ([" ", "\u00ad"], "no sentence"),
        (["\ufffd"], "nothing to read"),
    ):
        with pytest.raises(BalmError, match=cause):
            measure(parts.encoder, texts)


def test_broken_weights_are_refused(parts, tmp_path):
    model = transformers.AutoModel.from_pretrained(parts.encoder)
    transformers.AutoTokenizer.from_pretrained(parts.encoder).save_pretrained(tmp_path)
    weights, name = model.state_dict(), "encoder.layer.1.output.dense.bias"
    changes = {"not finite": {name: weights[name] * torch.nan}, f"lack {name}": {}}
    for cause, change in changes.items():
        kept = {key: own for key, own in weights.items() if key != name}
        model.save_pretrained(tmp_path, state_dict=kept | change)
        with pytest.raises(BalmError, match=cause):
            measure(tmp_path, ENGLISH)


@pytest.mark.parametrize(("tolerance", "precision"), [(1, "bfloat16"), (0, "float32")])
def test_bfloat16_is_used_only_if_a_trial_agrees(parts, monkeypatch, tolerance, precision):
    for name, value in {"has_bfloat16": lambda: True, "WORTH_A_TRIAL": 0, "TOLERANCE": tolerance}.items():
        monkeypatch.setattr(job, name, value)
    found, exact = (measure(parts.encoder, ENGLISH, device="cpu", precision=p) for p in ("auto", "float32"))
    assert (found.precision, exact.precision) == (precision, "float32")
    assert numbers(found) == pytest.approx(numbers(exact), abs=0.01 * tolerance)


def test_a_vocabulary_too_large_for_memory_is_sampled(parts, monkeypatch):
    monkeypatch.setattr(job, "LARGEST_SUMS", 2 * 3 * 8 * 4)
    found = measure(parts.encoder, ENGLISH)
    assert found.self_sims.shape == (3, 2) and found.notes == (
        "SelfSim is that of 2 words, drawn at random from 3.",
    )


def test_progress_runs_to_its_end_and_may_cancel(parts):
    steps = []
    measure(parts.encoder, ENGLISH, progress=lambda *step: steps.append(step))
    assert steps[-1] == ("Measuring bert (en)", 52, 52)

    def cancel(_, done, total):
        if 0 < done < total:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        measure(parts.encoder, ENGLISH, progress=cancel)


def test_words_stay_text_in_a_spreadsheet(parts):
    found = measure(parts.encoder, ["= 12 dog"] * 5)
    rows = csv.DictReader(io.StringIO(words_csv([(found, 2)])))
    assert {row["word"] for row in rows} == {"'=", "'12", "dog"}
