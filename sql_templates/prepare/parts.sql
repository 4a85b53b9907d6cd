{#- In: the training rows in `source`, perhaps with their turns, and perhaps a `validation` relation.
    Out: all of them, each with its part in each of `scopes`: its fold, or 1 if it is held out and else 0. -#}
{% set inputs %}{% for f in range(n_features) %}x{{ f }}, {% endfor %}y{{ ", w" if weighted }}{{ ", fit" if groups }}{% endset %}
SELECT {{ inputs }}
{% for scope in scopes %}
{% set turn = scope.name ~ "_turn" %}
{% if validation %}
  , 0 AS {{ scope.part }}
{% elif fraction %}
  , CAST(floor({{ turn }} * {{ fraction | literal }} + 1e-9) - floor(({{ turn }} - 1) * {{ fraction | literal }} + 1e-9) AS INTEGER) AS {{ scope.part }}
{% else %}
  , CAST({{ turn }} % {{ scope.n_parts }} AS INTEGER) AS {{ scope.part }}
{% endif %}
{% endfor %}
FROM {{ source }}
{% if validation %}
UNION ALL
SELECT {{ inputs }}{{ ", 1" * scopes | length }} FROM {{ validation }}{{ " LEFT JOIN " ~ groups ~ " USING (g)" if groups }}
{% endif %}
