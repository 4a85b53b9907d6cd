{#- In: held-out `predictions` of a number. Out: for each band of the prediction, from the lowest, the quantiles of
    its residuals at the `levels`, and their root mean square. There are up to `most_bands` of about equal rows, and
    of `band_rows` or more.
    Of n residuals, the k-th leaves k / (n + 1) of new ones below it, so each end is rounded outward by that rule. -#}
{% import "engine.sql" as engine %}
{% from "held_out/rows.sql" import held_out_rows %}
WITH residuals AS (
  SELECT value, (y - value){{ " / scale" if is_scaled }} AS residual, CAST(ceil(share * 16777216) AS BIGINT) AS units, share
  FROM {{ held_out_rows(predictions, folds, has_exposure) }} AS held_out
),
placed AS (
  {# Rows of one prediction share the middle of their places, and so a band. #}
  SELECT *, (rank() OVER (ORDER BY value ASC) - 1 + count(*) OVER (ORDER BY value ASC)) * 0.5e0 / count(*) OVER () AS place,
    greatest(1, least({{ most_bands }}, floor(count(*) OVER () / {{ band_rows | float | literal }}))) AS n_bands
  FROM residuals
),
ranked AS (
  SELECT *, count(*) OVER (PARTITION BY band) AS n, max(abs(residual)) OVER (PARTITION BY band) AS unit,
    CAST(sum(units) OVER (PARTITION BY band ORDER BY residual ASC) AS DOUBLE) / sum(units) OVER (PARTITION BY band) AS up_to
  FROM (SELECT *, floor(place * n_bands) AS band FROM placed) AS banded
)
SELECT count(*) AS n_rows, min(value) AS lowest, max(value) AS highest,
{% for name, level in levels.items() %}
{% set rank = ("floor" if level < 0.5 else "ceil") ~ "((n + 1) * " ~ level | literal ~ (" + 1e-9)" if level < 0.5 else " - 1e-9)") %}
  min(CASE WHEN up_to >= least({{ rank }}, n) / n - 1e-12 THEN residual END) AS {{ name }},
{% endfor %}
{% set scaled = "(residual / (unit + 1e-300))" %}
  max(unit) * sqrt({{ engine.steady_sum("share * " ~ scaled ~ " * " ~ scaled) }} / ({{ engine.steady_sum("share") }} + 1e-300)) AS std
FROM ranked
GROUP BY band
ORDER BY band ASC
