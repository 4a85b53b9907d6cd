{# In: a relation, and for some of its columns a cell, its value and that value's type.
   Out, in one row: for each, whether every value prints as its cell. A DOUBLE prints 2 as 2.0, so there the whole
   numbers may all lack the fraction instead. #}
SELECT
{% for column in columns %}
{% set printed = "CAST(" ~ column.value ~ " AS VARCHAR)" %}
    bool_and({{ column.cell }} IS NOT DISTINCT FROM {{ printed }})
    {% if column.type == "DOUBLE" %}
        OR bool_and({{ column.cell }} IS NOT DISTINCT FROM regexp_replace({{ printed }}, '\.0$', ''))
    {% endif %}
    {{ "," if not loop.last }}
{% endfor %}
FROM {{ relation }}
