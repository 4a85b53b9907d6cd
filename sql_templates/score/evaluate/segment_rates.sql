{# In: `scored`, a query of score/run/scored.sql with the weight `w` and the `segment`; `actual`, the position of its class;
   the `positive` class's, if any; the key by which a `score` is `tied`.
   Out: for each segment, its rows with a class, and the weights of those that are
   positive, flagged and so on. `concordant` is the weight of the pairs of a positive and a negative row in which the
   positive scores higher, with a tie counting half. #}
{% set is_positive, is_flagged = "actual = " ~ positive | literal, "label = " ~ positive | literal %}
{% set is_negative = "actual <> " ~ positive | literal %}
{% set sums = {
    "total": ("TRUE", "w"), "total_squares": ("TRUE", "w * w"), "scores": ("TRUE", "w * score"),
    "positives": (is_positive, "w"), "positives_squares": (is_positive, "w * w"),
    "negatives": (is_negative, "w"), "negatives_squares": (is_negative, "w * w"),
    "correct": ("actual = label", "w"), "flagged": (is_flagged, "w"),
    "true_positives": (is_flagged ~ " AND " ~ is_positive, "w"), "false_positives": (is_flagged ~ " AND " ~ is_negative, "w"),
} %}
WITH by_score AS (
    SELECT segment, {{ tied }} AS tied, count(*) AS n_rows
{% for name, (test, term) in sums.items() %}
        , sum(CASE WHEN {{ test }} THEN {{ term }} ELSE 0e0 END) AS {{ name }}
{% endfor %}
    FROM (
        SELECT segment, CAST(w AS DOUBLE) AS w, label, {{ actual }} AS actual, {{ "0e0" if positive is none else "p" ~ positive }} AS score
        FROM ({{ scored }}) AS scored
    ) AS classed
    WHERE actual IS NOT NULL
    GROUP BY segment, {{ tied }}
)
SELECT segment, CAST(sum(n_rows) AS BIGINT) AS n_rows{% for name in sums %}, sum({{ name }}) AS {{ name }}{% endfor %},
    sum(positives * (negatives_so_far - negatives / 2)) AS concordant
FROM (SELECT *, sum(negatives) OVER (PARTITION BY segment ORDER BY tied ASC) AS negatives_so_far FROM by_score) AS ranked
GROUP BY segment
