{# In: `scored`, a query of score/run/scored.sql with the target `y` and, if `weighted`, the weight `w`.
   Out: those, and the number of the node where the row stops or divides. #}
SELECT abs(stop) AS stop, y{{ ", w" if weighted }}
FROM ({{ scored }}) AS scored
{% if weighted %}
WHERE w > 0
{% endif %}
