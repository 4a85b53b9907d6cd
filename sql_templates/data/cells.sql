{# The first step of data/survey.sql, with its values: each column's different texts, and their counts.

   Patterns are slow, so each different text is tested once. Numbers and times are too various for that: those of
   the first `n_common` shapes are tested at once, and pooled. The list is made in a query of its own, or unnest
   would carry every column along with every cell. #}
{% macro size(text) %}strlen({{ text }}){% endmacro %}

{# The digits after the point. #}
{% macro places() %}CASE WHEN contains(written, '.') THEN {{ size("written") }} - instr(written, '.') END{% endmacro %}

{% macro figures() -%}
count(*) AS n_cells, max({{ size("written") }}) AS longest, min(places) AS narrowest,
        max(CASE WHEN written LIKE '%0' THEN places END) AS widest_padded
{%- endmacro %}

{% macro distinct_texts() %}
{% set numbers_for_missing = missing | select("lt", ":") | reject("lt", "+") | map("length") | list %}
    SELECT position, min(written) AS written, {{ figures() }}
    FROM (
        SELECT position, written COLLATE "binary" AS written, CASE
            WHEN strlen(written) <= {{ (numbers_for_missing + [4]) | max }} OR ascii(written) > ascii('9') THEN NULL
        {% for shape, pattern in (shapes.items() | list)[:n_common] %}
            WHEN regexp_full_match(written, {{ pattern | literal }}) THEN {{ shape | literal }}
        {% endfor %}
        END AS pool, {{ places() }} AS places
        FROM (
            SELECT unnest(range({{ names | length }})) AS position, unnest(row_cells) AS written
            FROM (
                SELECT [{% for name in names %}CAST({{ name | identifier }} AS VARCHAR){{ ", " if not loop.last }}{% endfor %}] AS row_cells
                FROM {{ relation }}
            )
        )
    )
    GROUP BY position, coalesce(chr(0) || pool, written)
{% endmacro %}
