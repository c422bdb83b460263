"""What is special to alignment. Tests of every recipe cover the hybrids' resuming, teams and bfloat16."""

import shutil

import pytest
import torch
import transformers

from balm_core import BalmError
from balm_core.geometry.splitting import Cut, Splitter
from balm_core.hybrid import read_hybrid_manifest
from balm_core.hybrid.folder import read_hybrid
from tests import toys
from tests.trainers.bench import ask_at, ending, events, finish, outcome, stop_at
from trainers.alignment.links import linked
from trainers.alignment.teacher import least_squares
from trainers.events import Phase, Step, Validation


@pytest.fixture(scope="module")
def aligned(bench):
    return bench.finished("align", steps=3, rate=0.001, batch=12)


def splitter(spelled, before, positions=20):
    """It knows one sentence, whose pieces are numbered from 10."""
    pieces, text = spelled.split("|"), spelled.replace("|", "")
    ends = [len("".join(pieces[: n + 1])) for n in range(len(pieces))]
    cut = Cut(text, list(range(10, 10 + len(pieces))), pieces, list(zip([0, *ends], ends, strict=False)))
    return Splitter(lambda _: cut, before, [9], positions, None)


def moved(before, after):
    """The parts of a hybrid whose weights differ."""
    old, new = (dict(own.named_parameters()) for own in (before, after))
    return {name for name, own in new.items() if name in old and not torch.equal(own, old[name])}


def test_a_word_is_its_last_piece_on_both_sides():
    ours, theirs = (
        splitter("A| skate|board|er| jumps|.", [0]),
        splitter(" |A| skateboarder| jump|s|.", [7, 8]),
    )
    ids, their_ids, links = linked("A skateboarder jumps.", ours, theirs)
    assert (ids, their_ids) == ([10, 11, 12, 13, 14, 15], [7, 8, 10, 11, 12, 13, 14, 15, 9])
    assert links == [-1, 3, -1, -1, 4, 6, 7, 8]


def test_a_word_that_the_other_side_joins_to_the_next_has_no_link_and_a_long_sentence_no_lesson():
    ours = splitter("(|No|)|.", [0])
    assert linked("(No).", ours, splitter("(|No|).", []))[2] == [-1, 0, 1, -1, 2, 3]
    assert linked("(No).", ours, splitter("(|No|).", [], positions=3)) is None


def test_least_squares_finds_a_line_and_survives_identical_inputs():
    inputs = torch.tensor([[0.0, 0], [1, 0], [0, 1], [1, 1]])
    weight, bias = least_squares(inputs, torch.tensor([[5.0], [7], [2], [4]]))
    assert (*weight[0].tolist(), bias.item()) == pytest.approx((2, -3, 5), abs=0.01)
    weight, bias = least_squares(torch.ones(2, 2), torch.tensor([[1.0], [3]]))
    assert (*weight[0].tolist(), bias.item()) == (0, 0, 2)


def test_aligning_starts_from_the_fit_and_moves_bert_but_not_the_decoder(bench, aligned):
    first, *_, last = (step.losses for step in events(aligned, Step))
    [random] = events(bench.finished("align", steps=1, batch=12, projection="random"), Step)
    assert last["alignment"] < first["alignment"] < random.losses["alignment"] / 1.5
    assert first["distance from the start"] == pytest.approx(0, abs=1e-6)
    assert last["distance from the start"] > 0
    stored, marian = (
        read_hybrid(aligned.model_folder),
        transformers.MarianMTModel.from_pretrained(bench.marian),
    )
    changed = moved(transformers.BertModel.from_pretrained(bench.encoder), stored.encoder)
    assert changed
    assert not any("_embeddings" in name for name in changed)
    assert not moved(marian.get_decoder(), stored.network.decoder)
    assert (stored.manifest.method, stored.manifest.translator) == ("M1", str(bench.marian))


def test_fine_tuning_an_aligned_hybrid_gives_m3_and_a_report_of_both(bench, aligned):
    run = bench.finished("hybrid-tune", model=aligned.model_folder, steps=2, encoder="nowhere", source="de")
    before, after = (read_hybrid(own.model_folder) for own in (aligned, run))
    parts = {name.partition(".")[0] for name in moved(before.network, after.network)}
    assert parts == {"encoder", "projection", "decoder"}
    assert (after.manifest.method, after.manifest.card.parent) == ("M3", before.manifest.name)
    outputs = [own.after for own in aligned.report().comparisons[0].changes]
    assert [own.before for own in run.report().comparisons[0].changes] == outputs


def test_a_hybrid_that_changed_under_a_stopped_run_is_refused(bench, aligned, tmp_path):
    copy = shutil.copytree(aligned.model_folder, tmp_path / "copy")
    run = stop_at(bench.create("hybrid-tune", model=copy), 1)
    shutil.copytree(bench.finished("align", steps=1).model_folder, copy, dirs_exist_ok=True)
    assert "no longer the one" in ending(run).message


def test_the_method_names_what_was_done_and_t5s_task_states_are_its_encoders(bench, tmp_path):
    t5 = toys.t5(tmp_path / "t5")
    run = bench.create("align-tune", translator=t5, corpus=toys.corpus(tmp_path / "one.tsv", toys.PAIRS[:1]))
    assert ask_at(run, 1, "finish").state == "finished"
    assert read_hybrid_manifest(run.model_folder).method == "M1"
    task, tokenizer = (
        read_hybrid(run.model_folder).network.task,
        transformers.AutoTokenizer.from_pretrained(t5),
    )
    read = tokenizer("translate Czech to English: Pes spi.", return_tensors="pt")
    states = transformers.T5EncoderModel.from_pretrained(t5)(**read).last_hidden_state
    torch.testing.assert_close(task, states[0, : len(" translate Czech to English:")])


def test_a_warm_start_is_a_first_phase_that_brings_the_encoder_nearer_and_resumes(bench):
    settings = {"align_source": bench.marian, "encoders": "frozen", "epochs": 2, "steps": None, "batch": 12}
    whole, cut = (bench.create("thesis", rate=0.001, **settings) for _ in range(2))
    assert outcome(finish(whole)) == outcome(finish(stop_at(cut, 1)))
    assert [own.name for own in events(whole, Phase)][:2] == ["Aligning the cs encoder", "Target autoencoder"]
    before, after, *_ = events(whole, Validation)
    assert after.loss < before.loss


def test_settings_that_cannot_work_are_refused_before_any_training(bench):
    with pytest.raises(BalmError, match="warm start for a new encoder"):
        bench.settings("autoencoder", align_source=bench.marian)
    assert "is not a hybrid" in ending(bench.create("hybrid-tune", model=bench.base)).message
    assert (
        "not built like BERT"
        in ending(bench.create("align", encoder=toys.t5(bench.base.parent / "t5"))).message
    )
