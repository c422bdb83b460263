"""Model folders on disk: the manifest, the weights and the tokenizers."""
