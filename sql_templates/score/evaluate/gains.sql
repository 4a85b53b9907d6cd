{# In: `cutoffs`, a table of score/evaluate/cutoffs.sql for one class. Out: what each of them would flag, the highest first.
   Of more than `most`, only the last in each of so many equal steps along the curve, across and up together. #}
SELECT probability, n_above / n_all, hits_above / nullif(hits_all, 0), hits_above / n_above,
    hits_above / n_above / nullif(hits_all / n_all, 0), n_above, hits_above
{% if most %}
FROM (
    SELECT *, count(*) OVER () AS n_cutoffs, min(probability) OVER (PARTITION BY step) AS last_of_step
    FROM (
        SELECT *, ceil({{ most }} * (n_above / n_all + coalesce(hits_above / nullif(hits_all, 0), 0)) / 2) AS step FROM {{ cutoffs }}
    ) AS stepped
) AS ranked
WHERE n_cutoffs <= {{ most }} OR probability = last_of_step
{% else %}
FROM {{ cutoffs }}
{% endif %}
ORDER BY probability DESC
