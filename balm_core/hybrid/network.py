"""The hybrid as a torch module. Its decoder attends to a state for each piece, and not to one thought."""

from typing import Any, Self

import torch
import transformers
from torch import Tensor, nn

from balm_core.hybrid.manifest import Half, HybridConfig

Cache = dict[str, Any]  # the decoder's keys and values, under the name by which transformers takes them


class Hybrid(nn.Module):
    """`encoder` is transformers' BERT, and `decoder` that of its translation model."""

    def __init__(self, config: HybridConfig, encoder: Any, translator: Any) -> None:
        super().__init__()
        self.config, own = config, translator.config
        self.encoder, self.decoder = encoder, translator.get_decoder()
        encoder.pooler = None
        self.projection = nn.Linear(encoder.config.hidden_size, own.d_model)
        # T5's decoder learns its task from the states of a prefix. BERT reads the bare sentence, and
        # these constant states stand before its own.
        self.task = nn.Parameter(torch.zeros(config.task_pieces, own.d_model))
        self.output = translator.lm_head
        if config.shares_embedding:
            self.output.weight = self.decoder.embed_tokens.weight
        elif self.output.weight is self.decoder.embed_tokens.weight:
            self.output.weight = nn.Parameter(self.output.weight.detach().clone())
        bias = getattr(translator, "final_logits_bias", torch.zeros(len(self.output.weight)))
        self.output.bias = nn.Parameter(bias.flatten())
        is_scaled = own.model_type == "t5" and own.scale_decoder_outputs
        self._scale = own.d_model**-0.5 if is_scaled else 1.0
        self.eval()

    @classmethod
    def from_config(cls, config: HybridConfig) -> Self:
        """With random weights."""
        encoder = _built(transformers.AutoModel, config.encoder)
        return cls(config, encoder, _built(transformers.AutoModelForSeq2SeqLM, config.translator))

    def train(self, mode: bool = True) -> Self:
        """There is no dropout: transformers' would draw from the generator that all threads share."""
        return super().train(False)

    def states(self, ids: Tensor) -> Tensor:
        """BERT's last layer, projected: [n, length, width]. `ids` have control tokens and padding."""
        return self.projection(last_layer(self.config.encoder.vocabulary.pad, self.encoder, ids))

    def memory(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """What the decoder attends to [n, task + length, width], and which of that is not padding."""
        states, real = self.states(ids), ids != self.config.encoder.vocabulary.pad
        task = self.task.to(states.dtype).expand(len(ids), -1, -1)
        return torch.cat([task, states], dim=1), torch.cat([real.new_ones(task.shape[:2]), real], dim=1)

    def advance(
        self, ids: Tensor, memory: Tensor, real: Tensor, cache: Cache | None = None
    ) -> tuple[Tensor, Cache]:
        """The output layer's input after each of `ids`. To begin keeping a cache, pass an empty one."""
        found = self.decoder(
            input_ids=ids,
            encoder_hidden_states=memory,
            encoder_attention_mask=real,
            use_cache=cache is not None,
            **(cache or {}),
        )
        kept = {name: own for name, own in found.items() if isinstance(own, transformers.Cache)}
        return found.last_hidden_state * self._scale, kept

    def forward(self, ids: Tensor, target_ids: Tensor) -> Tensor:
        """Logits of the piece that follows each of `target_ids`."""
        return self.output(self.advance(target_ids, *self.memory(ids))[0])


def last_layer(pad: int, encoder: Any, ids: Tensor) -> Tensor:
    """Of one of transformers' encoders."""
    return encoder(ids, attention_mask=ids != pad).last_hidden_state


def _built(auto: Any, half: Half) -> Any:
    # A configuration may name attention kernels to download, so the choice is never left to it.
    given = {key: own for key, own in half.architecture.items() if "implementation" not in key}
    config = transformers.AutoConfig.for_model(**given)
    return auto.from_config(config, attn_implementation="eager", dtype=torch.float32, trust_remote_code=False)
