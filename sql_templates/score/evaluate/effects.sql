{# In: `scored`, a query of score/run/scored.sql with a `point` and a weight `w`. Out: each point's mean `outputs`. #}
SELECT point{% for name in outputs %}, sum(w * {{ name }}) / nullif(sum(w), 0){% endfor %} FROM ({{ scored }}) AS scored GROUP BY point
