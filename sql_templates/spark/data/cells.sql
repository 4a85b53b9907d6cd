{# Spark's spelling of data/cells.sql. #}
{% include shared %}

{% macro size(text) %}octet_length({{ text }}){% endmacro %}

{% macro distinct_texts() %}
    SELECT position, written, {{ figures() }}
    FROM (
        SELECT *, {{ places() }} AS places
        FROM (
            SELECT posexplode(array({% for name in names %}collate(CAST({{ name | identifier }} AS STRING), 'UTF8_BINARY'){{ ", " if not loop.last }}{% endfor %})) AS (position, written)
            FROM {{ relation }}
        ) AS cells
    ) AS measured
    GROUP BY position, written
{% endmacro %}
