{# In: a `relation` with the `columns` and a `weight`; one row in `stride` is wanted, of `n_rows`.
   Out: the sampled rows' columns, and what each stands for: `n` rows, their weight `w`, and `q`, the variance of that.
   Rows are hashed into `n_buckets`, and whole buckets are drawn, so that the sample does not depend on the rows' order.
   Copies of a row make their bucket heavy, and a heavy one is drawn more surely: Poisson sampling by size. #}
{% from "engine.sql" import hash, quotient %}
{% set listed = columns | join(", ") %}
{% if stride == 1 %}
SELECT {{ listed }}, 1 AS n, {{ weight }} AS w, {{ weight }} * {{ weight }} AS q FROM {{ relation }}
{% else %}
{% set bucket = hash(columns) ~ " % " ~ n_buckets %}
WITH strides AS (
    SELECT {{ bucket }} AS bucket, greatest(1, {{ quotient(stride * n_rows // n_buckets, "count(*)") }}) AS stride
    FROM {{ relation }}
    GROUP BY {{ bucket }}
)
SELECT {{ listed }}, stride * count(*) AS n, stride * sum(row_weight) AS w,
    stride * sum(row_weight * row_weight) + stride * (stride - 1) * sum(row_weight) * sum(row_weight) AS q
FROM (SELECT {{ listed }}, {{ weight }} AS row_weight, {{ bucket }} AS bucket FROM {{ relation }}) AS hashed
JOIN (SELECT * FROM strides WHERE {{ hash(["bucket"]) }} % stride = 0) AS drawn USING (bucket)
GROUP BY {{ listed }}, stride
{% endif %}
