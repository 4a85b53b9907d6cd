{#- In: the training `data`. Out: a relation of the rows that have weight.
    With an exposure the target becomes the rate, weighted by the exposure, which has the same Poisson likelihood. -#}
(SELECT {% for column in data.features %}x{{ loop.index0 }}, {% endfor %}
{% for name in data.other_columns if name not in ("y", "w") %}{{ name }}, {% endfor %}
{% if data.exposure %}
  y / exposure AS y, {{ "w * " if data.weighted }}exposure AS w
{% else %}
  y, w
{% endif %}
FROM {{ data.relation }}{{ " WHERE w > 0" if data.weighted }})
