{# In: the work relation, its columns, and those whose distinct values matter.
   Out, in one row, about the rows with a target: each column's known values and roughly its distinct ones,
   the range of a numeric target and whether it is whole, and the ranges of the weights and exposures. #}
SELECT
    {% for name in columns %}
    count({{ name }}){{ "," if not loop.last }}
    {% endfor %}
    {% for name in distinct %}
    , approx_count_distinct({{ name }})
    {% endfor %}
    {% if numeric_target %}
    , min(y), max(y), bool_and(y = round(y))
    {% endif %}
    {% for name in ("w", "exposure") if name in columns %}
    , min({{ name }}), max({{ name }})
    {% endfor %}
FROM {{ relation }}
WHERE y IS NOT NULL
