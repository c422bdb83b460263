"""Which devices this computer has, and whether they work."""

import ctypes
import platform
import re
import sys
import warnings
from pathlib import Path

from balm_core.errors import BalmError, first_line


def _may_have_gpu() -> bool:
    """A look for a driver, which spares a computer without one the seconds of importing torch."""
    if "torch" in sys.modules or Path("/dev/kfd").exists():  # The file is AMD's driver.
        return True
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    try:
        ctypes.CDLL("nvcuda.dll" if platform.system() == "Windows" else "libcuda.so.1")
    except OSError:
        return False
    return True


def gpus() -> list[str]:
    """The GPUs that torch claims to have, in order of preference. They are not tried."""
    if not _may_have_gpu():
        return []
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    found = [f"cuda:{index}" for index in range(count)] if count > 1 else ["cuda"] * torch.cuda.is_available()
    return found + ["mps"] * torch.backends.mps.is_available()


def fault(device: str) -> str | None:
    """Why a device cannot compute. torch calls a card available even if it has no code for it."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(8, 8, device=device)
            return None if (ones @ ones).sum().item() == 512 else "it computes wrong results"
    except (RuntimeError, AssertionError) as error:  # A build without CUDA raises the second.
        return first_line(error)


def choose_device(wanted: str) -> tuple[str, list[str]]:
    """The device to use, and a sentence for each better one that was passed over."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", wanted):
        raise BalmError(f"The device must be auto, cpu, cuda, cuda:N or mps, not '{wanted}'.")
    if wanted != "auto":
        if wanted != "cpu" and (cause := fault(wanted)):
            raise BalmError(f"The device {wanted} does not work here ({cause}).")
        return wanted, []
    faults = {}
    chosen = "cpu"
    for device in gpus():
        if (cause := fault(device)) is None:
            chosen = device
            break
        faults[device] = cause
    return chosen, [
        f"The device {d} does not work ({cause}), so BALM uses {chosen}." for d, cause in faults.items()
    ]
