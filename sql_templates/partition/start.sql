{#- In: the `matrix`; `roots` (training_set, part, node, held), the trees that each part of a set's rows goes to;
    perhaps `factors` (training_set, y, factor); and `set_numbers`, the expressions for the sets that a row is in.
    Out: a row for each row and tree, with the `carried` columns; or, `in_place`, the matrix's rows at their one root. -#}
{% set weight = "row_weight * factor" if factors else "m.w" %}
{% set part = "m.part" if matrix.has_held else "0" %}
{% for number in set_numbers %}
{% set tables = roots ~ " AS r" ~ (", " ~ factors ~ " AS c" if factors else "") %}
{% set matching = "r.training_set = %s AND r.part = %s" | format(number, part) ~ (" AND c.training_set = r.training_set AND c.y = m.y" if factors else "") %}
{% if in_place %}
UPDATE {{ matrix.table }} AS m SET node = r.node{{ ", held = r.held" if matrix.has_held }}{{ ", w = " ~ weight if factors }}
FROM {{ tables }} WHERE {{ matching }}
{% else %}
SELECT r.node{{ ", r.held" if matrix.has_held }}{{ ", " ~ weight ~ " AS w" if stats.weighted }}, {{ carried | join(", ") }}
FROM {{ matrix.table }} AS m, {{ tables }} WHERE {{ matching }}
{{ "UNION ALL" if not loop.last }}
{% endif %}
{% endfor %}
