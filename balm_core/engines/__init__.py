"""What runs the network: torch on any device, or int8 graphs exported from it on a CPU."""
