"""Compares every estimate of generated gases with a second route to the same truth.

`gases` makes a config from a seed, and `second` gives its other routes. `trial` runs them through
`runs` and pairs their estimates, and `tally` judges the pairs.
"""
