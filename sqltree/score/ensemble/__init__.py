"""Forests and boosted models: their members' sums, and the answers that follow from those."""
