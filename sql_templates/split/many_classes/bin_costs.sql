{#- In: `edges`, as sides.sql gives them, and `by_class`. Out: the edges, with the sum over each bin's classes of
    the least that they can add to the loss. -#}
{% import criterion as criterion %}
{% import "criteria/terms.sql" as terms %}
SELECT * FROM edges JOIN (
  SELECT {{ keys }}, v, sum({{ terms.class_cost(criterion.unit_cost, "own", before, "c_before", right, "c_after", "w") }}) AS bin_cost
  FROM (SELECT {{ keys }}, v, w AS own, c_before, c_after FROM by_class) AS classes JOIN edges USING ({{ keys }}, v)
  GROUP BY {{ keys }}, v
) AS costs USING ({{ keys }}, v)
