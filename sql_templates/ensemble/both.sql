{#- In: two `relations` of rows. Out: a relation of the features of both. -#}
({% for relation in relations %}SELECT {% for f in range(n_features) %}x{{ f }}{{ ", " if not loop.last }}{% endfor %} FROM {{ relation }}{{ " UNION ALL " if not loop.last }}{% endfor %})
