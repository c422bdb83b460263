"""Training: settings, run folders, the one loop and its recipes. Importing this needs no torch."""
