"""The debugger: a sentence at every joint of the model, measured against what is usual, and a verdict."""
