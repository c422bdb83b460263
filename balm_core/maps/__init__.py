"""Maps of the thought-spaces: everything that the Thought-spaces panel shows, without Qt."""
