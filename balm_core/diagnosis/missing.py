"""Which checks a model cannot make, for lack of a part."""

from balm_core.config import ModelConfig
from balm_core.diagnosis.trace import Missing, StageName


def missing_parts(config: ModelConfig, source: str) -> dict[StageName, tuple[Missing, ...]]:
    """By the stage that goes unchecked. It also names what keeps a model from translating at all."""
    target = config.other(source)
    own, other = (config.language(code).writing.name for code in (source, target))
    found: dict[StageName, tuple[Missing, ...]] = {}
    if config.language(source).decoder is None:
        message = f"This model has no {own} decoder, so the {own} thought cannot be read back."
        found["encoder"] = (Missing(message, "autoencoder", source),)
    if source not in config.bridges:
        found["bridge"] = (Missing(f"This model has no bridge from {own} to {other}.", "bridge"),)
    elif "encoder" in found:
        message = f"Without a {own} decoder, the translation cannot be carried back."
        found["bridge"] = (Missing(message, "autoencoder", source),)
    elif target not in config.bridges:
        message = f"This model has no bridge from {other} to {own}, so nothing can be carried back."
        found["bridge"] = (Missing(message, "bridge"),)
    if config.language(target).decoder is None:
        message = f"This model has no {other} decoder, so it cannot write {other}."
        found["decoder"] = (Missing(message, "autoencoder", target),)
    return found
