{#- In: the work table `rows`. Out: the held-out predictions that the column `score` gives. -#}
{% import "engine.sql" as engine %}
{% import loss as formulas with context %}
{% set fold = engine.quotient("tree", n_scores) %}
{% if link == "softmax" %}
SELECT CAST(min({{ fold }}) AS INTEGER) AS fold, min(label) AS y, min(row_weight) AS w
{% for k in range(n_scores) %}
  , least(1e0, exp(max(CASE WHEN tree % {{ n_scores }} = {{ k }} THEN {{ score }} END))) AS p{{ k }}
{% endfor %}
{% else %}
SELECT tree AS fold, label AS y, row_weight AS w{{ ", exposure" if has_exposure }},
{% if link == "logistic" %}
  {{ formulas.probability(score) }} AS p{{ positive }}, {{ formulas.probability("-" ~ score) }} AS p{{ 1 - positive }}
{% else %}
  {{ centre | literal }} + {{ scale | literal }} * {{ formulas.mean(score) if link == "exp" else score }} AS value
{% endif %}
{% endif %}
FROM {{ rows }}
WHERE is_held
{{ "GROUP BY id" if link == "softmax" }}
