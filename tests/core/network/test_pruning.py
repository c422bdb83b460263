import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from balm_core import BalmError
from balm_core.config import BertEncoderConfig, Vocabulary
from balm_core.network.encoder import BertEncoder
from balm_core.network.pretrained import PretrainedEncoder
from balm_core.network.pruning import pruned
from balm_core.text.tokenizer import Pieces

CONFIG = BertEncoderConfig(width=8, layers=3, heads=2, feed_forward=8, positions=200)
CONTROLS, LETTERS = ["<s>", "<pad>", "</s>", "<unk>"], "abdegmkosT'-.ж"
WORDS = ["поезд", "bed", "dog", "god", "dogs", "goods"]
TEXTS = ["dogs dogs dog"]


def encoder(kind, added=()):
    """The control tokens stand among the other pieces, as BERT's do."""
    if kind == "unigram":
        pieces = ["▁рука", *CONTROLS, "▁", *LETTERS, *(f"▁{word}" for word in WORDS)]
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=4))
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    else:
        pieces = ["рука", *CONTROLS, *LETTERS, *(f"##{letter}" for letter in LETTERS), *WORDS]
        ids = {piece: number for number, piece in enumerate(pieces)}
        model = models.WordPiece(ids, unk_token="<unk>") if kind == "wordpiece" else models.BPE(ids, [])
        tokenizer = Tokenizer(model)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(CONTROLS)
    tokenizer.add_tokens(list(added))
    size = tokenizer.get_vocab_size() + 3  # Real encoders often have spare rows.
    return PretrainedEncoder(CONFIG, Vocabulary(size, 1, 2, 3, 4), BertEncoder(CONFIG, size), tokenizer)


def states(own, text):
    vocabulary = own.vocabulary
    ids = torch.tensor([[vocabulary.start, *Pieces(own.tokenizer, vocabulary).split(text), vocabulary.end]])
    return own.encoder(ids, ids >= 0)


def words(own):
    return [word for word in WORDS if {word, f"▁{word}"} & own.tokenizer.get_vocab().keys()]


@pytest.mark.parametrize(("kind", "needed"), [("unigram", 18), ("wordpiece", 30)])
class TestPruning:
    def test_the_commonest_pieces_stay_and_then_others_in_the_texts_letters(self, kind, needed):
        kept = [pruned(encoder(kind), TEXTS, needed + more) for more in (1, 2, 3, 6)]
        assert list(map(words, kept)) == [["dogs"], ["dog", "dogs"], WORDS[2:5], WORDS[2:]]
        assert [own.vocabulary.size for own in kept] == [needed + more for more in (1, 2, 3, 4)]

    def test_the_text_keeps_its_states(self, kind, needed):
        whole = encoder(kind)
        assert torch.equal(states(pruned(whole, TEXTS, needed + 2), TEXTS[0]), states(whole, TEXTS[0]))

    def test_a_dropped_word_is_spelled_and_a_dropped_letter_is_unknown(self, kind, needed):
        own = pruned(encoder(kind), TEXTS, needed + 2)
        pieces = Pieces(own.tokenizer, own.vocabulary)
        assert pieces.join(pieces.split("Tom's T-bed.")) == "Tom's T-bed."
        assert own.vocabulary.unknown in pieces.split("ж")
        assert own.tokenizer.id_to_token(own.vocabulary.unknown) == "<unk>"

    def test_a_token_that_was_added_to_the_tokenizer_keeps_its_row(self, kind, needed):
        whole = encoder(kind, added=["kebab", "sos"])
        assert torch.equal(
            states(pruned(whole, ["sos dog"], needed + 4), "sos dog"), states(whole, "sos dog")
        )

    def test_too_few_pieces_for_the_letters_are_refused(self, kind, needed):
        with pytest.raises(BalmError, match=f"at least {needed} pieces"):
            pruned(encoder(kind), TEXTS, needed - 1)


def test_the_first_layers_and_positions_stay():
    whole = encoder("unigram")
    own = pruned(whole, TEXTS, 1000, layers=2)
    assert (own.config.layers, own.config.positions, own.vocabulary) == (2, 128, whole.vocabulary)
    assert pruned(whole, TEXTS, 1000, layers=9).config.layers == 3
    whole.encoder.layers.pop(2)
    assert torch.equal(states(own, "dog"), states(whole, "dog"))


def test_a_vocabulary_of_merges_stays_whole():
    whole = encoder("bpe")
    assert pruned(whole, TEXTS, 20).tokenizer.get_vocab() == whole.tokenizer.get_vocab()
