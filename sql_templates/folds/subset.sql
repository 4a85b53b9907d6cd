{#- In: a `relation` with the columns of the training `data` and more. Out: a relation of the data's columns, for the
    rows whose `column` has one of some `values`, or has none. -#}
(SELECT {% for column in data.features %}x{{ loop.index0 }}, {% endfor %}{{ data.other_columns | join(", ") }}
FROM {{ relation }} AS parted WHERE {{ column }} {{ "NOT " if is_excluded }}IN ({{ values | map("literal") | join(", ") }}))
