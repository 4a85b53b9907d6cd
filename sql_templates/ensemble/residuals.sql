{#- In: the `scores`, the `draws` at their ends, and `leaves` (node, fit, leaf). Out: what each drawn row's score lacks. -#}
SELECT leaf, y - s0 AS residual, d.w
FROM {{ draws }} AS d JOIN {{ leaves }} AS l ON l.node = d.node JOIN {{ scores }} AS r ON r.i = d.i AND r.fit = l.fit
WHERE d.w > 0
