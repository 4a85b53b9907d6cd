"""The exact grower: it tries every threshold, a level of many trees at a time.

Finding a split is a chain of SQL steps, whose templates share these terms:

- A *cell* holds the sums of one node's rows for one value, category or bin of one feature.
- A *pair* numbers a node and a feature. Its *sequence* is its cells in order, with a candidate *cut*
  after each.
- A *variant* is one of several orders of a pair's cells, as with missing values first or last.
- A *slot* is a node's number in the database, and an *outcome* the result of a split's test for a row.

Small nodes are searched by sorting. Large ones are searched by branch and bound over histograms: a bin is
*opened*, and its rows read again, only where its upper bound could beat the best cut so far.
"""
