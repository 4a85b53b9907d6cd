{# Spark's spelling of data/survey.sql. #}
{% from "data/values.sql" import matches, trimmed %}
WITH texts AS (
    SELECT position, written, count(*) AS n_cells
    FROM (
        SELECT posexplode(array({% for name in names %}collate(CAST({{ name | identifier }} AS STRING), 'UTF8_BINARY'){{ ", " if not loop.last }}{% endfor %})) AS (position, written)
        FROM {{ relation }}
    ) AS cells
    GROUP BY position, written
),
shaped AS (
    SELECT *, CASE WHEN cell IS NULL THEN coalesce(trim(written), '') END AS word, CASE
        WHEN cell IS NULL THEN NULL
    {% for shape, pattern in shapes.items() %}
        WHEN {{ matches("cell", pattern) }} THEN {{ shape | literal }}
    {% endfor %}
        ELSE 'word'
    END AS shape
    FROM (SELECT *, {{ trimmed("written", missing) }} AS cell FROM texts) AS read
)
SELECT position, shape, word, sum(n_cells), min(cell), max(octet_length(cell)), bool_and(written <=> cell), FALSE
FROM shaped
GROUP BY position, shape, word
