"""Where exported graphs are kept.

A graph holds no weights, only their names. So it is keyed by the architecture, and one set serves both
languages of the starter and every model tuned from it. That set ships with BALM.
"""

import hashlib
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from balm_core import paths
from balm_core.config import ModelConfig
from balm_core.engines.base import Stage

# Raise this when the network, the stages or the exporter change what a graph computes.
GRAPH_VERSION = 3
GRAPH = "graph.onnx"
BINDINGS = "bindings.json"
PROBE = "int8-product.onnx"
EXPORT_PATIENCE = 600  # seconds


class Binding(msgspec.Struct, frozen=True, array_like=True):
    """Which stored weight fills one of a graph's constants, and in what form."""

    weight: str  # its name inside the language or the bridge
    shape: tuple[int, ...]
    form: Literal["float32", "int8", "scale"]


def stages_of(config: ModelConfig) -> list[tuple[Stage, str]]:
    stages = [(Stage.BRIDGE, code) for code in config.bridges]
    for code, language in config.languages.items():
        stages.append((Stage.ENCODE, code))
        if language.decoder is not None:
            stages += [(Stage.START, code), (Stage.STEP, code), (Stage.SCORE, code)]
    return stages


def graph_name(config: ModelConfig, stage: Stage, code: str) -> str:
    own = config.languages[code]
    architecture: tuple[object, ...]
    if stage is Stage.BRIDGE:
        architecture = (
            config.bridges[code],
            own.thought_size,
            config.languages[config.other(code)].thought_size,
        )
    else:
        architecture = (own.vocabulary.size, own.encoder, own.pooling, own.decoder)
    return f"{stage}-{hashlib.sha256(msgspec.json.encode([GRAPH_VERSION, architecture])).hexdigest()[:16]}"


def graph_cache() -> Path:
    return paths.cache_home() / "graphs"


def find_graph(config: ModelConfig, stage: Stage, code: str) -> Path | None:
    name = graph_name(config, stage, code)
    return next(
        (home / name for home in (paths.resource("graphs"), graph_cache()) if (home / name).is_dir()), None
    )


def missing_graphs(config: ModelConfig) -> list[tuple[Stage, str]]:
    return [(stage, code) for stage, code in stages_of(config) if find_graph(config, stage, code) is None]


def export_command(folder: Path) -> list[str]:
    """Exporting has its own process, because tracing changes torch's state for every thread."""
    return [sys.executable, "-P", "-m", "balm_core.engines.export", str(folder)]


def export_in_background(folder: Path, last_graph: str) -> None:
    """Build the missing graphs for the next load, unless that began a moment ago. It may outlive us."""
    stamp = graph_cache() / f".started-{last_graph}"
    with suppress(OSError):  # Without graphs torch goes on answering.
        if not stamp.exists() or time.time() - stamp.stat().st_mtime > EXPORT_PATIENCE:
            stamp.parent.mkdir(parents=True, exist_ok=True)
            stamp.touch()
            quiet = subprocess.DEVNULL
            subprocess.Popen(export_command(folder), stdin=quiet, stdout=quiet, stderr=quiet)
