{#- In: the work table `rows`, at their leaves. Out: for each node, the `weight` of its out-of-bag rows and the
    `total` of their target: for each class its weight, or else the weighted number. -#}
{% import "engine.sql" as engine %}
SELECT node, {{ "CAST(y AS INTEGER)" if n_classes else "0" }} AS label, sum(w) AS weight, sum({{ "w" if n_classes else engine.whole("w * y") }}) AS total
FROM {{ rows }}
WHERE times = 0
GROUP BY node{{ ", y" if n_classes }}
