"""Made-up data, and recommenders with planted flaws. Tests and benchmarks share them."""
