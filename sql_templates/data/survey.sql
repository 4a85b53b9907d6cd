{# In: a relation, its columns of untyped text, the words for missing, and a pattern for each shape.
   Out: for each column (by position) and shape, or else word for missing: its cells, an example, the greatest length,
   whether the cells are already as they will be read, and whether one has a quote after two or more spaces.

   Patterns are slow, so each different text is tested once, and first against all of them together, which
   settles an id or a name. Numbers and times are too various for that: those of the first `n_common` shapes are
   tested at once, and pooled. The list is made in a query of its own, or unnest would carry every column along
   with every cell. #}
{% from "data/values.sql" import trimmed, words %}
{% macro shape_of(text, patterns) %}
    {% for shape, pattern in patterns %}
        WHEN regexp_full_match({{ text }}, {{ pattern | literal }}) THEN {{ shape | literal }}
    {% endfor %}
{% endmacro %}
WITH cells AS (
    SELECT unnest(range({{ names | length }})) AS position, unnest(row_cells) AS written
    FROM (
        SELECT [{% for name in names %}CAST({{ name | identifier }} AS VARCHAR){{ ", " if not loop.last }}{% endfor %}] AS row_cells
        FROM {{ relation }}
    )
),
sorted AS (
    SELECT position, written COLLATE "binary" AS written, CASE
        WHEN strlen(written) <= {{ [4, missing | map("length") | max] | max }} OR ascii(written) > ascii('9') THEN NULL
{{ shape_of("written", (shapes.items() | list)[:n_common]) }}
    END AS pool
    FROM cells
),
texts AS (
    SELECT position, min(written) AS written, count(*) AS n_cells, max(strlen(written)) AS longest
    FROM sorted
    GROUP BY position, coalesce(chr(0) || pool, written)
),
shaped AS (
    SELECT *, CASE
        WHEN cell IS NULL THEN NULL
        WHEN NOT regexp_full_match(cell, {{ ("(?:" ~ shapes.values() | join(")|(?:") ~ ")") | literal }}) THEN 'word'
{{ shape_of("cell", shapes.items()) }}
        ELSE 'word'
    END AS shape
    FROM (SELECT *, {{ trimmed("written", missing) }} AS cell FROM texts)
)
SELECT
    position,
    shape,
    CASE WHEN shape IS NULL THEN coalesce(trim(written), '') END AS word,
    sum(n_cells),
    min(cell),
    max(longest - strlen(written) + strlen(cell)),
    bool_and(written IS NOT DISTINCT FROM {{ words("cell") }}),
    bool_or(regexp_matches(written, '^  +"'))
FROM shaped
GROUP BY position, shape, word
