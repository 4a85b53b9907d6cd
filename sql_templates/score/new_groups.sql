{# In: `scored`, a query of score/scored.sql; its `column` of groups, and the `test` that a group has no tree.
   Out: one row: how many such groups there are, and how many rows they have. #}
SELECT count(DISTINCT {{ column }}), count(*) FROM ({{ scored }}) AS scored WHERE {{ test }}
