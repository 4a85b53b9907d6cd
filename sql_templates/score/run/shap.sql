{# In: `rows`, a table of score/run/shap_distinct.sql, and the `label` of those to explain; `tables` of paths, each with
   its `width` in factors, and the `points` and `weights` of its quadrature. A path has a `value`, and each of its factors
   the `slot` of its key; the keys that meet it, `low` to `high` or else `members`; `if_missing`; and its `share`.
   Out: each row's `id` and its Shapley value for each of `n_slots`, by the formula of score/explain/shap.py. #}
{% from "engine.sql" import element %}
{% macro of_paths(table) %}
{% set factors, points = range(table.width), range(table.points | length) %}
{% set kept %}id{% for j in factors %}, slot{{ j }}{% endfor %}{% endset %}
SELECT id,
    CASE factor{% for j in factors %} WHEN {{ j }} THEN slot{{ j }}{% endfor %} END AS slot,
    CASE factor{% for j in factors %} WHEN {{ j }} THEN part{{ j }}{% endfor %} END AS part
FROM (
    SELECT {{ kept }}
{% for j in factors %}
        , gap{{ j }} * ({% for q in points %}product{{ q }} / p{{ j }}_{{ q }}{{ " + " if not loop.last }}{% endfor %}) AS part{{ j }}
{% endfor %}
    FROM (
        SELECT *
{% for q in points %}
            , value * {{ table.weights[q] | literal }}{% for j in factors %} * p{{ j }}_{{ q }}{% endfor %} AS product{{ q }}
{% endfor %}
        FROM (
            SELECT *
{% for j in factors %}
                {% for q in points %}, share{{ j }} + gap{{ j }} * {{ table.points[q] | literal }} AS p{{ j }}_{{ q }}{% endfor %}

{% endfor %}
            FROM (
                SELECT {{ kept }}, value
{% for j in factors %}
                    , share{{ j }}, CASE
                        WHEN key{{ j }} = 0 THEN if_missing{{ j }}
                        WHEN members{{ j }} IS NULL THEN CAST(CAST(key{{ j }} BETWEEN low{{ j }} AND high{{ j }} AS INTEGER) AS DOUBLE)
                        ELSE CAST(CAST(substr(members{{ j }}, key{{ j }}, 1) = '1' AS INTEGER) AS DOUBLE)
                    END - share{{ j }} AS gap{{ j }}
{% endfor %}
                FROM (
                    SELECT id, paths.*{% for j in factors %}, {{ element("keys", "slot" ~ j) }} AS key{{ j }}{% endfor %}

                    FROM {{ rows }} CROSS JOIN {{ table.name }} AS paths
                    WHERE label = {{ label }}
                ) AS paired
            ) AS tested
        ) AS at_points
    ) AS multiplied
) AS integrated
CROSS JOIN (VALUES {% for j in factors %}({{ j }}){{ ", " if not loop.last }}{% endfor %}) AS factors (factor)
{% endmacro %}
SELECT id{% for slot in range(1, n_slots + 1) %}, sum(CASE WHEN slot = {{ slot }} THEN part END) AS sqltree_shap{{ slot }}{% endfor %}

FROM (
    SELECT id, slot, sum(part) AS part
    FROM (
{% for table in tables %}
{{ of_paths(table) }}
{{ "UNION ALL" if not loop.last }}
{% else %}
        SELECT id, 1 AS slot, 0e0 AS part FROM {{ rows }} WHERE label = {{ label }}
{% endfor %}
    ) AS parts
    GROUP BY id, slot
) AS by_slot
GROUP BY id
