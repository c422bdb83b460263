"""Files that ship with BALM: the starter model, its CPU graphs, example sentences and icons."""
