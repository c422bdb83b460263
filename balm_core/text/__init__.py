"""Real text on its way to the model and back: layout, pieces, placeholders and checks."""
