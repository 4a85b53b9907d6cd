{#- In: the `parted` rows of the `data`, and the `tests` (tree, fold, part, g). Out: a relation of each tree's test
    rows, with the tree in place of the group. -#}
(SELECT {% for column in data.features %}x{{ loop.index0 }}, {% endfor %}
{% for name in data.other_columns if name != "g" %}{{ name }}, {% endfor %}t.tree AS g, t.fold
FROM {{ parted }} AS r JOIN {{ tests }} AS t ON r.part = t.part{{ " AND r.g = t.g" if by }})
