"""The histogram grower, and the forests and boosting that are built on it.

The database counts each level's rows into bins with one GROUP BY, and NumPy scans those histograms for
splits.
"""
