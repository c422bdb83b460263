"""Whether this processor gains from bfloat16. Import this before the first such product."""

import os

import torch

# oneDNN keeps a kernel for each shape of a bfloat16 product, and shapes rarely repeat: 1,024 take a gigabyte.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


def has_bfloat16() -> bool:
    """Without instructions for it, bfloat16 is slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
