"""A model over a whole corpus: scores, the stages behind its errors, comparisons and exports."""
