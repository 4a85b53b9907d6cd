{#- In: held-out `predictions` of classes, the class that each fold's `baselines` predict, and the class that is
    `decided`. Out: one row of weighted sums. -#}
{% import "engine.sql" as engine %}
{% from "held_out/rows.sql" import held_out_rows, baseline %}
{% macro weight_where(condition) %}{{ engine.steady_sum("CASE WHEN " ~ condition ~ " THEN share ELSE 0e0 END") }}{% endmacro %}
SELECT count(*) AS n_rows, {{ engine.steady_sum("share") }} AS weight,
  {{ weight_where("y = label") }} AS accuracy, {{ weight_where("y = " ~ baseline(baselines)) }} AS baseline,
  {{ greatest_loss }} * {{ engine.steady_sum("share * loss / " ~ greatest_loss) }} AS log_loss
{% if positive is not none %}
  , {{ weight_where("y = " ~ positive) }} AS positives, {{ weight_where("label = " ~ positive) }} AS flagged,
  {{ weight_where("y = label AND y = " ~ positive) }} AS true_positives
{% endif %}
FROM (
  SELECT fold, y, share, {{ decided }} AS label,
    abs(ln(greatest({{ least | literal }}, CASE y{% for p in probabilities %} WHEN {{ loop.index0 }} THEN {{ p }}{% endfor %} ELSE 0e0 END))) AS loss
  FROM {{ held_out_rows(predictions, baselines, has_exposure) }} AS held_out
) AS decided
