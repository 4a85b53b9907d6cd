{# In: `scored`, a query of score/run/scored.sql with `y` and `w`; `actual`, the class's position or the value.
   Out: each row's `tested` columns, y, w, the `number` of the node where it stops or divides, and `next`: 0 where
   it stops, and -1 where it lacks the value and goes on down several branches. #}
SELECT {% for name in tested %}{{ name }}, {% endfor %}{{ actual }} AS y, w,
    abs(stop) AS number, CASE WHEN stop < 0 THEN -1 ELSE 0 END AS next
FROM ({{ scored }}) AS scored
