{# In: `routed`, a table of refit/routed.sql. Out: for each node where rows stop, how many lack each of `tested`. #}
SELECT number{% for name in tested %}, count(*) - count({{ name }}){% endfor %}

FROM {{ routed }}
GROUP BY number
