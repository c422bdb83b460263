"""What a user can say about a run. The command's options and the window's form are both made from this."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from balm_core.config import LanguageCode
from balm_core.corpora.corpus import Reading

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BERT = "google-bert/bert-base-cased"
Part = Literal["encoder", "bridge", "decoder"]


def say(title: str, description: str, kind: str = "", basic: bool = False) -> Meta:
    """`kind` says what a text names, and `basic` that the option is on the short form."""
    return Meta(title=title, description=description, extra={"kind": kind, "basic": basic})


Count = Annotated[int, Meta(gt=0, le=10**9)]
Amount = Annotated[float, Meta(gt=0, le=10**6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Names = tuple[str, ...]

Base = Annotated[str, say("Start from", "a model folder (default: the starter)", "model", True)]
Epochs = Annotated[Amount | None, say("Epochs", "passes over the data in each phase")]
Batch = Annotated[Count | None, say("Batch", "sentences in a step; fewer if they are long")]
Rate = Annotated[Amount | None, say("Learning rate", "at its peak")]
Encoder = Annotated[str, say("Encoder", "a BERT-like model, by hub name or folder", "encoder", True)]
Layers = Annotated[Count, say("Encoder layers", "how many of the pretrained encoder's to keep")]
Pieces = Annotated[int, Meta(ge=64), say("Vocabulary", "the most pieces that a language keeps")]
Source = Annotated[LanguageCode, say("Source language", "its code, such as de")]
Target = Annotated[LanguageCode, say("Target language", "its code, such as en")]
SourceText = Annotated[Names, say("Source text", "monolingual text in the source language", "text", True)]
TargetText = Annotated[Names, say("Target text", "monolingual text in the target language", "text", True)]
_WARM = "a Marian or T5 model out of this language, to whose encoder the new one is aligned first"
AlignSource = Annotated[str, say("Align the source", _WARM, "encoder")]
AlignTarget = Annotated[str, say("Align the target", _WARM, "encoder")]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="recipe"):
    """None leaves a number to the recipe, which chooses it from the size of the data and the device."""

    corpus: Annotated[Names, say("Sentence pairs", "files, or names such as multi30k", "pairs", True)] = ()
    out: Annotated[str, say("Model folder", "a new folder for the trained model", "out")] = ""
    validation: Annotated[
        Names, say("Validation", "to choose the best checkpoint by (default: split off)", "pairs")
    ] = ()
    test: Annotated[Names, say("Test", "sentences to keep out of training and report on", "pairs")] = ()
    pinned: Annotated[Names, say("Pinned sentences", "translated again at each validation", "lines")] = ()
    encoding: Annotated[str, say("Encoding", "of the files; a byte-order mark overrules it")] = "utf-8"
    columns: Annotated[str, say("Columns", "the source's and the target's, such as 2,1")] = ""
    data_folder: Annotated[
        str, say("Data folder", "where named corpora lie (default: download them)", "folder")
    ] = ""
    epochs: Epochs = None
    steps: Annotated[Count | None, say("Steps", "in all phases together, in place of epochs")] = None
    batch: Batch = None
    rate: Rate = None
    optimizer: Annotated[Literal["adam", "sgd"], say("Optimizer", "AdamW, or SGD with momentum")] = "adam"
    validate_every: Annotated[Count | None, say("Validate every", "this many steps")] = None
    save_every: Annotated[
        Count | None, say("Save every", "this many steps (default: about once a minute)")
    ] = None
    patience: Annotated[
        Count, say("Patience", "validations without a better score before a phase ends early")
    ] = 5
    seed: Annotated[int, Meta(ge=0, lt=2**32), say("Seed", "the same seed gives the same run")] = 1
    device: Annotated[str, say("Device", "auto, cpu, cuda, cuda:N or mps")] = "auto"
    precision: Annotated[
        Literal["auto", "bfloat16", "float32"], say("Precision", "auto is bfloat16 where that is faster")
    ] = "auto"

    @property
    def recipe(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def reading(self) -> Reading:
        return Reading(self.encoding, self.columns, self.data_folder)


class Finetune(Settings, frozen=True, kw_only=True, tag="finetune"):
    """Teach a model your corpus or your corrections, and keep what it knows."""

    model: Base = ""
    stages: Annotated[
        tuple[Part, ...], Meta(min_length=1), say("Stages", "the parts that learn", basic=True)
    ] = ("encoder", "bridge", "decoder")
    reverse: Annotated[bool, say("Reverse", "tune the direction from the model's target to its source")] = (
        False
    )
    protection: Annotated[
        float, Meta(ge=0, le=100), say("Protection", "how firmly the model holds on to what it knew")
    ] = 1.0
    optimizer: Annotated[
        Literal["natural", "adam", "sgd"], say("Optimizer", "natural gradients forget the least")
    ] = "natural"  # type: ignore[assignment]


class Autoencoder(Settings, frozen=True, kw_only=True, tag="autoencoder"):
    """Teach one language's decoder to say its thoughts again, from monolingual text."""

    corpus: Annotated[Names, say("Text", "files, or names such as multi30k", "text", True)] = ()
    model: Base = ""
    language: Annotated[
        LanguageCode | None, say("Language", "the text's (default: the model's source)", basic=True)
    ] = None
    encoder: Annotated[
        str, say("New encoder", "build the language anew on this one, and drop the bridges", "encoder")
    ] = ""
    align_source: Annotated[str, say("Align the encoder", _WARM, "encoder")] = ""
    layers: Layers = 4
    vocabulary: Pieces = 12288


class Bridge(Settings, frozen=True, kw_only=True, tag="bridge"):
    """Train new bridges between two frozen languages. Without a corpus, it learns from the sample pairs."""

    model: Base = ""
    bridge: Annotated[
        Literal["linear", "thesis", "deep", "residual"],
        say("Bridge", "no, two or four ReLU layers, or a residual block", basic=True),
    ] = "linear"


class Thesis(Settings, frozen=True, kw_only=True, tag="thesis"):
    """Cheng's model: BERT, a mean, a GRU. First the target's autoencoder, then the translator."""

    encoders: Annotated[
        Literal["frozen", "tuned", "later"],
        say("Encoders", "later: frozen first, then tuned at a lower rate", basic=True),
    ] = "tuned"
    epochs: Annotated[Amount | None, say("Epochs", "passes over the data in each phase", basic=True)] = None
    source_encoder: Annotated[str, say("Source encoder", "by hub name or folder", "encoder", True)] = (
        "google-bert/bert-base-multilingual-cased"
    )
    target_encoder: Annotated[str, say("Target encoder", "by hub name or folder", "encoder", True)] = BERT
    source_text: SourceText = ()
    target_text: TargetText = ()
    source: Source = "de"
    target: Target = "en"
    teacher_forcing: Annotated[
        Share, say("Teacher forcing", "how often the decoder is given the right previous piece")
    ] = 0.5
    vocabulary: Pieces = 30000
    align_source: AlignSource = ""
    align_target: AlignTarget = ""


class Starter(Settings, frozen=True, kw_only=True, tag="starter"):
    """Train both languages and both bridges together, as the starter was, with back-translation."""

    source_text: SourceText = ()
    target_text: TargetText = ()
    encoder: Encoder = MINILM
    model: Annotated[
        str, say("Continue", "a model folder to go on from, in place of the encoder", "folder")
    ] = ""
    source: Source = "de"
    target: Target = "en"
    layers: Layers = 4
    vocabulary: Pieces = 12288
    align_source: AlignSource = ""
    align_target: AlignTarget = ""


class Language(Settings, frozen=True, kw_only=True, tag="language"):
    """Add a source language from a few thousand pairs, and reuse a model's target half as it is."""

    language: Annotated[LanguageCode, say("New language", "its code, such as cs", basic=True)]
    source_text: SourceText = ()
    encoder: Encoder = MINILM
    model: Base = ""
    layers: Layers = 4
    vocabulary: Pieces = 12288
    align_source: AlignSource = ""


class _Hybrid(Settings, frozen=True, kw_only=True):
    encoder: Encoder = BERT
    translator: Annotated[
        str, say("Translation model", "Marian or T5, by hub name or folder", "encoder", True)
    ] = "google-t5/t5-small"
    source: Annotated[LanguageCode, say("Source language", "the encoder's, such as en")] = "en"
    target: Annotated[LanguageCode, say("Target language", "the decoder's, such as de")] = "de"
    projection: Annotated[
        Literal["fitted", "random"], say("Projection", "at first: by least squares, or as in the paper")
    ] = "fitted"


class Align(_Hybrid, frozen=True, kw_only=True, tag="align"):
    """M1: put BERT before a translation model's decoder, by aligning it to that model's encoder."""

    source_text: SourceText = ()


class HybridTune(_Hybrid, frozen=True, kw_only=True, tag="hybrid-tune"):
    """M2: put BERT before a translation model's decoder, and fine-tune both on translation."""

    model: Annotated[
        str, say("Continue", "a hybrid's folder to go on from, in place of the pretrained models", "folder")
    ] = ""


class AlignTune(_Hybrid, frozen=True, kw_only=True, tag="align-tune"):
    """M3: put BERT before a translation model's decoder, align it, and then fine-tune both."""

    source_text: SourceText = ()


AnyHybrid = Align | HybridTune | AlignTune
AnySettings = Finetune | Autoencoder | Bridge | Thesis | Starter | Language | AnyHybrid
RECIPES: dict[str, type[AnySettings]] = {
    str(kind.__struct_config__.tag): kind
    for kind in (Finetune, Bridge, Autoencoder, Language, Thesis, Starter, Align, HybridTune, AlignTune)
}
