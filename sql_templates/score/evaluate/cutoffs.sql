{# In: `outcomes`, a table of score/evaluate/outcomes.sql, and its `probabilities`; the `positions` of the classes to rank by;
   the key by which a probability is `tied`.
   Out: for each such class and each probability of it that occurs: the weight `n` of the rows that have it and the `hits` among
   them, which are of that class; the same at or above it, `n_above` and `hits_above`; and in all. #}
WITH classes AS (
    SELECT position FROM (VALUES {% for position in positions %}({{ position }}){{ "" if loop.last else ", " }}{% endfor %}) AS listed (position)
),
one_against_rest AS (
    SELECT position, n, actual = position AS is_hit,
        CASE position
{% for position in positions %}
            WHEN {{ position }} THEN {{ probabilities[position] }}
{% endfor %}
        END AS probability
    FROM {{ outcomes }} CROSS JOIN classes
    WHERE actual IS NOT NULL AND n > 0
),
ties AS (
    SELECT position, min(probability) AS probability,
        sum(n) AS n, sum(CASE WHEN is_hit THEN n ELSE 0e0 END) AS hits
    FROM one_against_rest
    GROUP BY position, {{ tied }}
)
SELECT *,
    sum(n) OVER (PARTITION BY position ORDER BY probability DESC NULLS LAST) AS n_above,
    sum(hits) OVER (PARTITION BY position ORDER BY probability DESC NULLS LAST) AS hits_above,
    sum(n) OVER (PARTITION BY position) AS n_all,
    sum(hits) OVER (PARTITION BY position) AS hits_all
FROM ties
