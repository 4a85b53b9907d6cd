{# In: `rows` with a weight `w` and the tested `columns`, each with its type; a `grid` of points, each of which gives the
   column at the position `feature` the value `text`. Out: a relation of each row at each point. #}
(
    SELECT point, w
{% for name, sql_type in columns %}
        , CASE WHEN feature = {{ loop.index0 }} THEN CAST(text AS {{ sql_type | type }}) ELSE {{ name }} END AS {{ name }}
{% endfor %}
    FROM {{ rows }} CROSS JOIN {{ grid }}
) AS varied
