"""Aligning an encoder to a translation model's, for a hybrid or as a BALM encoder's warm start."""
