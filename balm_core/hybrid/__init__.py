"""BERT, a linear projection and a pretrained translation decoder, after Vázquez et al. (2021).

These names need no torch. `folder.read_hybrid` gives the parts, and `balm_core.load` a model that translates.
"""

from balm_core.hybrid.manifest import HybridManifest, read_hybrid_manifest
from balm_core.storage.manifest import is_hybrid

__all__ = ["HybridManifest", "is_hybrid", "read_hybrid_manifest"]
