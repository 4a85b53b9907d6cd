{#- In: the shared `rows`. Out: a `share` of them, taken at random, and the `judged` share, which is always the same. -#}
{% import "ensemble/terms.sql" as terms %}
{% if share < 1 %}
SELECT *, CASE WHEN {{ terms.luck(salt) }} < {{ share | literal }} THEN {{ share | literal }} ELSE 0e0 END AS chance
FROM {{ terms.shared(rows) }}
WHERE {{ terms.luck(salt) }} < {{ share | literal }} OR {{ terms.luck(0) }} < {{ judged | literal }}
{% else %}
SELECT *, 1e0 AS chance FROM {{ terms.shared(rows) }}
{% endif %}
