"""Picking the engine for a model, a device and a precision."""

import subprocess

from balm_core.engines import graphs
from balm_core.engines.base import Engine
from balm_core.engines.devices import choose_device
from balm_core.errors import BalmError
from balm_core.storage.folder import StoredModel


def check_precision(precision: str) -> None:
    if precision not in ("auto", "int8", "float32"):
        raise BalmError(f"The precision must be auto, int8 or float32, not '{precision}'.")


def open_engine(stored: StoredModel, device: str, precision: str) -> tuple[Engine, list[str]]:
    """The engine, and anything the user should know about the choice."""
    check_precision(precision)
    device, notes = choose_device("cpu" if (device, precision) == ("auto", "int8") else device)
    if device != "cpu" and precision == "int8":
        raise BalmError(f"int8 runs on the CPU only, not on {device}.")
    config = stored.manifest.config
    wants_graphs = device == "cpu" and precision != "float32"
    if precision == "int8" and graphs.missing_graphs(config):
        _export_now(stored)
    missing = graphs.missing_graphs(config)
    if wants_graphs and not missing:
        from balm_core.engines.onnx_engine import OnnxEngine

        return OnnxEngine(stored), notes

    from balm_core.engines.torch_engine import TorchEngine
    from balm_core.network.balm import Balm

    engine = TorchEngine(Balm.from_stored(stored), device)
    if wants_graphs:
        # A loaded model never changes engine, so that a sentence always gets the same translation.
        graphs.export_in_background(stored.folder, graphs.graph_name(config, *missing[-1]))
        notes.append(
            "This kind of model runs in float32 for now; its int8 form is being built for next time."
        )
    return engine, notes


def open_ready_engine(stored: StoredModel, device: str) -> Engine:
    """The default engine if its graphs exist, and else torch's. Nothing is exported."""
    precision = "float32" if graphs.missing_graphs(stored.manifest.config) else "auto"
    return open_engine(stored, device, precision)[0]


def _export_now(stored: StoredModel) -> None:
    export = subprocess.run(
        graphs.export_command(stored.folder), capture_output=True, text=True, errors="replace"
    )
    if graphs.missing_graphs(stored.manifest.config):
        cause = export.stderr.strip().rpartition("\n")[2]
        raise BalmError(f"The int8 form of this model could not be built ({cause}).")
