{# In: `routed`, a table of refit/routed.sql; `parts`, this query's table for the level above, if any; `edges`
   (parent, child, share) from that level to the splits of this one; `moves`, at each of those splits a CASE for
   the number of a row's child, which is 0 where it stays and NULL where it lacks the value.
   Out: the parts of divided rows that come to this level's splits, in the columns of `routed`. #}
SELECT *, coalesce(CASE number
{% for number, move in moves.items() %}
    WHEN {{ number }} THEN {{ move }}
{% endfor %}
END, -1) AS next
FROM (
    SELECT {% for name in tested %}{{ name }}, {% endfor %}y,
        w * CASE WHEN next < 0 THEN edges.share ELSE 1e0 END AS w, edges.child AS number
    FROM (
        SELECT * FROM {{ routed }} WHERE next < 0
{% if parts %}
        UNION ALL SELECT * FROM {{ parts }}
{% endif %}
    ) AS above
    JOIN {{ edges }} AS edges ON edges.parent = above.number
    WHERE next < 0 OR next = edges.child
) AS arrived
WHERE w > 0
