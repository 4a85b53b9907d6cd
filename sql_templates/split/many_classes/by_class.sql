{#- In: `sequences`. Out: each cell with its class's weight before it, and after it, in the order `order`. -#}
SELECT *, greatest(upto - w, 0) AS c_before, greatest(whole - upto, 0) AS c_after
FROM (
  SELECT *, sum(w) OVER (PARTITION BY {{ keys }}, y ORDER BY {{ order | ascending }} ROWS UNBOUNDED PRECEDING) AS upto,
    sum(w) OVER (PARTITION BY {{ keys }}, y) AS whole
  FROM sequences
) AS summed
