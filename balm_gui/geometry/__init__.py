"""The Geometry panel: how encoders arrange words in space, layer by layer."""
