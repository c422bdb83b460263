"""The Thought-spaces panel."""
