{# In: `outcomes`, a table of score/evaluate/outcomes.sql, and its `probabilities`; `floor`, the least probability.
   Out: for each actual and predicted class, the rows, their weight and their loss, the sum of -ln P(actual class). #}
SELECT actual, other, label, sum(n_rows) AS n_rows, sum(n) AS weight,
    sum(-n * ln(greatest({{ floor | literal }}, CASE actual
{% for name in probabilities %}
        WHEN {{ loop.index0 }} THEN {{ name }}
{% endfor %}
        ELSE 0e0
    END))) AS loss
FROM {{ outcomes }}
GROUP BY actual, other, label
