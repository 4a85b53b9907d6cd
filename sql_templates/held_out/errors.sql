{#- In: held-out `predictions` of a number, and what each fold's `baselines` predict. Out: one row of weighted sums,
    in multiples of `unit`, which no difference exceeds. `above`, `below` and `squares` are about the first baseline. -#}
{% import "engine.sql" as engine %}
{% from "held_out/rows.sql" import held_out_rows, baseline %}
{% set times = " * exposure" if has_exposure else "" %}
WITH differences AS (
  SELECT share, (y - value){{ times }} AS error, (y - {{ baseline(baselines) }}){{ times }} AS from_baseline,
    y{{ times }} - {{ baselines.values() | first | literal }} AS centred
  FROM {{ held_out_rows(predictions, baselines, has_exposure) }} AS held_out
),
largest AS (
  SELECT coalesce(nullif(max(greatest(abs(error), abs(from_baseline), abs(centred))), 0e0), 1e0) AS unit FROM differences
)
SELECT count(*) AS n_rows, max(unit) AS unit, {{ engine.steady_sum("share") }} AS weight,
  {{ engine.steady_sum("share * (error / unit) * (error / unit)") }} AS squared_error,
  {{ engine.steady_sum("share * abs(error / unit)") }} AS absolute_error,
  {{ engine.steady_sum("share * (from_baseline / unit) * (from_baseline / unit)") }} AS baseline_error,
  {{ engine.steady_sum("share * greatest(centred / unit, 0e0)") }} AS above,
  {{ engine.steady_sum("share * greatest(-centred / unit, 0e0)") }} AS below,
  {{ engine.steady_sum("share * (centred / unit) * (centred / unit)") }} AS squares
FROM differences CROSS JOIN largest
