{# In: `cutoffs`, a table of score/cutoffs.sql for one class. Out: what each of them would flag, the highest first. #}
SELECT probability, n_above / n_all, hits_above / nullif(hits_all, 0), hits_above / n_above,
    hits_above / n_above / nullif(hits_all / n_all, 0), n_above, hits_above
FROM {{ cutoffs }}
ORDER BY probability DESC
