{# In: `rows`, a table of score/routed.sql or score/descend.sql.
   Out: for each node and next step, the rows and their weight: by class, or with their mean and summed squared
   error; then, if `is_poisson`, the sum of w y ln y.
   Sums are in fixed point, so that neither threads nor the order of the rows can change them. #}
{% from "engine.sql" import steady_sum %}
{% set keys = "number, next" ~ ("" if is_regression else ", y") %}
{% macro unit(largest) %}power(2e0, ceil(log2(coalesce(nullif({{ largest }}, 0), 1e0)))){% endmacro %}
WITH scales AS (
    SELECT {{ keys }}, {{ unit("max(w)") }} AS w_unit, min(y) AS low, max(y) AS high, {{ unit("max(y) - min(y)") }} AS y_unit
    FROM {{ rows }}
    GROUP BY {{ keys }}
),
scaled AS (
    SELECT {{ keys }}, w_unit, low, high, y_unit, {{ "coalesce(y / nullif(high, 0), 0) AS ratio, " if is_poisson }}w / w_unit AS part, (y - low) / y_unit AS rise
    FROM {{ rows }} JOIN scales USING ({{ keys }})
),
summed AS (
    SELECT {{ keys }}, w_unit, low, high, y_unit, count(*) AS n, {{ steady_sum("part") }} AS parts
{% if is_regression %}
        , {{ steady_sum("part * rise") }} AS rises, {{ steady_sum("part * rise * rise") }} AS squares
{% endif %}
{% if is_poisson %}
        , {{ steady_sum("-part * ratio * ln(ratio + 1e-300)") }} AS logs
{% endif %}
    FROM scaled
    GROUP BY {{ keys }}, w_unit, low, high, y_unit
)
SELECT number, next, n, parts * w_unit,
{% if is_regression %}
    0, low + rises / parts * y_unit, abs(squares - rises * rises / parts) * w_unit * y_unit * y_unit
{% else %}
    y, 0e0, 0e0
{% endif %}
    , {{ "((low * parts + rises * y_unit) * ln(high + 1e-300) - logs * high) * w_unit" if is_poisson else "0e0" }}
FROM summed
ORDER BY {{ keys }}
