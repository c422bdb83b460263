"""A model over a whole corpus: scores, the stages behind its errors, comparisons and exports.

Start with `job.Job` and `export.export_evaluation`.
"""
