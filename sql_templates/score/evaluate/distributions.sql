{# In: a query of `rows` with the `n`, `w` and `q` of score/evaluate/sample.sql; `numbers` and `categories`, expressions
   by their position `f`; further `sums`, by name.
   Out: the sums in each bin. A number has up to `n_ranges` of about equally many rows, from `lowest` to `highest`. Each of
   the `n_categories` commonest categories is a bin, and the rest are one of no `category`. The missing values are in bin -1.
   A sampled row stands for a `unit` of rows, and `singles` is the weight of the values that only one has. Those are
   never a bin, unless the unit is 0. Among many rare categories, the commonest are so by luck, and a bin takes 20. #}
{% from "engine.sql" import unpivot %}
{% macro by_value(columns) -%}
    SELECT f, v, sum(n) AS n, sum(w) AS w, sum(q) AS q{% for name in sums %}, sum({{ name }}) AS {{ name }}{% endfor %}

    FROM (
        SELECT n, w, q{% for name, term in sums.items() %}, {{ term }} AS {{ name }}{% endfor %}, {{ unpivot(columns) }}
        FROM ({{ rows }}) AS given
    ) AS cells
    GROUP BY f, v
{%- endmacro %}
{% set totals -%}
CAST(count(*) AS BIGINT) AS n_values, CAST(sum(n) AS DOUBLE) AS n, sum(w) AS w, sum(q) AS q,
    sum(CASE WHEN n <= {{ unit }} THEN w ELSE 0e0 END) AS singles{% for name in sums %}, sum({{ name }}) AS {{ name }}{% endfor %}
{%- endset %}
{% if numbers %}
SELECT f, bin, min(v) AS lowest, max(v) AS highest, CAST(NULL AS STRING) AS category, {{ totals }}
FROM (
    SELECT *, CAST(CASE
        WHEN v IS NULL THEN -1
        WHEN count(v) OVER whole <= {{ n_ranges }} THEN count(v) OVER running
        ELSE floor({{ n_ranges }} * ((sum(n) OVER running) - n * 0.5e0) / sum(CASE WHEN v IS NOT NULL THEN n END) OVER whole)
    END AS BIGINT) AS bin
    FROM (
{{ by_value(numbers) }}
    ) AS counted
    WINDOW whole AS (PARTITION BY f), running AS (PARTITION BY f ORDER BY v ASC NULLS LAST ROWS UNBOUNDED PRECEDING)
) AS binned
GROUP BY f, bin
{% endif %}
{{ "UNION ALL" if numbers and categories }}
{% if categories %}
SELECT f, bin, CAST(NULL AS DOUBLE) AS lowest, CAST(NULL AS DOUBLE) AS highest,
    min(CASE WHEN bin <= {{ n_categories }} THEN v END) AS category, {{ totals }}
FROM (
    SELECT *, CAST(CASE
        WHEN v IS NULL THEN -1
        WHEN n <= {{ unit }} OR n < {{ 20 * unit }} AND (
            count(v) OVER whole > {{ n_categories }} OR 50 * sum(CASE WHEN n <= {{ 2 * unit }} THEN n END) OVER whole > sum(n) OVER whole
        ) THEN {{ n_categories + 1 }}
        ELSE least({{ n_categories + 1 }}, row_number() OVER (PARTITION BY f ORDER BY v IS NULL ASC, n DESC, v ASC NULLS LAST))
    END AS BIGINT) AS bin
    FROM (
{{ by_value(categories) }}
    ) AS counted
    WINDOW whole AS (PARTITION BY f)
) AS binned
GROUP BY f, bin
{% endif %}
