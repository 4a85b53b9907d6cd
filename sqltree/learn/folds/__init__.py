"""The one way to hold rows out, which every learner and `cross_validate` share.

`dependence` finds which rows belong together: an entity's, copies, or those of one period. `splitter` then
puts each row in a part, and makes folds of those parts.
"""

from sqltree.learn.folds.splitter import Fold, Splitter

__all__ = ["Fold", "Splitter"]
