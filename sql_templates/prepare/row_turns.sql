{#- In: the rows in `source`, hashed with their targets. Out: each with its turn when they are dealt one by one,
    class by class, so that identical rows are spread evenly. Buckets keep each sort small. -#}
SELECT *, row_number() OVER (
    PARTITION BY {{ scope.keys }}draw % {{ scope.buckets }} ORDER BY {{ "y, " if by_class }}draw, redraw
  ) AS {{ scope.name }}_turn
FROM {{ source }}
