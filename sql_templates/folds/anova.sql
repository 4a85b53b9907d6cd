{#- In: the training `relation`, and the `keys` of some groups. The target is whether the class is `label`, or else
    the number on a scale from 0 to 1. Out: one row, with the sums of a one-way analysis of variance, and in `steps`
    the squared differences between the means of neighbouring groups. -#}
{% set names = range(keys | length) | map("string") | list %}
SELECT CAST(sum(n) AS BIGINT) AS n_rows, count(*) AS n_groups, max(n) AS largest, sum(total) AS total, sum(squares) AS squares,
  sum(squares - total * total / n) AS within, sum(step * step) AS steps, sum(1e0 / n) AS inverse_sizes
FROM (
  SELECT *, total / n - lag(total / n) OVER (ORDER BY key{{ names | join(" ASC NULLS LAST, key") }} ASC NULLS LAST) AS step
  FROM (
    SELECT key{{ names | join(", key") }}, count(*) AS n, sum(target) AS total, sum(target * target) AS squares
    FROM (
      SELECT {% for key in keys %}{{ key }} AS key{{ loop.index0 }}, {% endfor %}

{% if label is none %}
        (y - {{ low | literal }}) / {{ span | literal }} AS target
{% else %}
        CASE WHEN y = {{ label | literal }} THEN 1e0 ELSE 0e0 END AS target
{% endif %}
      FROM {{ relation }}
    ) AS keyed
    GROUP BY key{{ names | join(", key") }}
  ) AS by_group
) AS with_steps
