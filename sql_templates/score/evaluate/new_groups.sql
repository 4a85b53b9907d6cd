{# In: `scored`, a query of score/run/scored.sql; its `column` of groups, and the `test` that a group has no tree.
   Out: the `limit` largest such groups, as text, each with its rows; then how many there are of both in all. #}
SELECT CAST(new_group AS STRING), n_rows, count(*) OVER (), sum(n_rows) OVER ()
FROM (
    SELECT {{ column }} AS new_group, count(*) AS n_rows FROM ({{ scored }}) AS scored WHERE {{ test }} GROUP BY {{ column }}
) AS counted
ORDER BY n_rows DESC, new_group ASC
LIMIT {{ limit }}
