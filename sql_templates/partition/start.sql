{#- In: the `matrix`; `roots` (fit, part, node, held), the trees that each part of a fit's rows goes to; and perhaps
    `factors` (fit, y, factor). Each of `scopes` has the expressions for a row's fit and part.
    Out: a row for each row and tree, with the `carried` columns; or, `in_place`, the matrix's rows at their one root. -#}
{% set weight = "row_weight * factor" if factors else "m.w" %}
{% for fit, part in scopes %}
{% set tables = roots ~ " AS r" ~ (", " ~ factors ~ " AS c" if factors else "") %}
{% set matching = "r.fit = %s AND r.part = %s" | format(fit, part) ~ (" AND c.fit = r.fit AND c.y = m.y" if factors else "") %}
{% if in_place %}
UPDATE {{ matrix.table }} AS m SET node = r.node{{ ", held = r.held" if matrix.has_held }}{{ ", w = " ~ weight if factors }}
FROM {{ tables }} WHERE {{ matching }}
{% else %}
SELECT r.node{{ ", r.held" if matrix.has_held }}{{ ", " ~ weight ~ " AS w" if stats.weighted }}, {{ carried | join(", ") }}
FROM {{ matrix.table }} AS m, {{ tables }} WHERE {{ matching }}
{{ "UNION ALL" if not loop.last }}
{% endif %}
{% endfor %}
