"""How an encoder arranges words in space, after Ethayarajh (2019) and Vázquez et al. (2021).

Start with `job.measure`; `measures` has the measures alone, for any vectors.
"""
