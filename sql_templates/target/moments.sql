{#- In: the training `relation`, its greatest weight `unit`, and where its target lies: from `low`, over `span`.
    Out: the weighted sums of the target and of its square, on a scale from 0 to 1. -#}
{% import "engine.sql" as engine %}
SELECT {{ engine.steady_sum("share * t") }} AS total, {{ engine.steady_sum("share * t * t") }} AS squares
FROM (
  SELECT {{ "w / " ~ unit | literal if weighted else "1e0" }} AS share, (y - {{ low | literal }}) / {{ span | literal }} AS t
  FROM {{ relation }}
) AS scaled
