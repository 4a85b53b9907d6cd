{#- In: the training `relation`. Out: whether in nearly all rows the target is the feature `first`, plus `sign` times
    the feature `second`. -#}
{% set a, b = "CAST(x%d AS DOUBLE)" | format(first), "CAST(x%d AS DOUBLE)" | format(second) %}
SELECT avg(CASE WHEN abs({{ a }} + {{ sign }} * {{ b }} - y) <= 1e-6 * (abs({{ a }}) + abs({{ b }})) THEN 1e0 ELSE 0e0 END) >= 0.99
FROM {{ relation }}
