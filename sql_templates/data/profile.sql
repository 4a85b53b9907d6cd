{# In: the work relation, its columns, those whose `distinct` values matter, and those that are `ranged`.
   Out, in one row, about the rows with a target: each column's known values, roughly the distinct ones,
   whether a numeric target is whole, and the ranges. #}
SELECT
    {% for name in columns %}
    count({{ name }}){{ "," if not loop.last }}
    {% endfor %}
    {% for name in distinct %}
    , approx_count_distinct({{ name }})
    {% endfor %}
    {% if numeric_target %}
    , bool_and(y = round(y))
    {% endif %}
    {% for name in ranged %}
    , min({{ name }}), max({{ name }})
    {% endfor %}
FROM {{ relation }}
WHERE y IS NOT NULL
