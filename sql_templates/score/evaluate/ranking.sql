{# In: `cutoffs`, a table of score/evaluate/cutoffs.sql.
   Out: for each class against the rest, NULL where the data lacks what a figure needs: the area under the ROC curve,
   with a tie counting half; the average precision; the Kolmogorov-Smirnov distance; and the Brier score. #}
SELECT position,
    sum((n - hits) * (hits_above - hits / 2)) / nullif(max(hits_all * (n_all - hits_all)), 0) AS auc,
    sum(hits * hits_above / n_above) / nullif(max(hits_all), 0) AS average_precision,
    max(abs(hits_above / nullif(hits_all, 0) - (n_above - hits_above) / nullif(n_all - hits_all, 0))) AS ks,
    sum(hits * (1 - probability) * (1 - probability) + (n - hits) * probability * probability) / max(n_all) AS brier
FROM {{ cutoffs }}
GROUP BY position
