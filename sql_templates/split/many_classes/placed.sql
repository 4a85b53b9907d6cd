{#- In: the categories' `positions`, and their `cells`. Out: the cells at those positions. -#}
SELECT p.node, p.f, code, variant, p.v, y, {{ stats.cell | join(", ") }}
FROM {{ positions }} AS p JOIN cells AS c ON p.node = c.node AND p.f = c.f AND code = coalesce(CAST(c.v AS INTEGER), -1)
