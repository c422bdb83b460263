"""What can go wrong with one part's output, each as a warning in plain words.

The thresholds were set on the starter's validation sets; docs/results.md says what they catch.
"""
