{# In: a relation, its columns of untyped text, the words for missing, a pattern for each shape, and those of amounts.
   Out: a row for each column (by position) and either shape and unit, or word for missing. It has the count of
   cells and of their texts, an example, the greatest length, whether they are already as they will be read, whether
   one has a quote after two or more spaces, and the lengths of the shortest fraction
   and of the longest that ends in 0. #}
{% from "data/values.sql" import amount_number, amount_unit, matches, trimmed, words %}
{% from "data/cells.sql" import distinct_texts, size with context %}
WITH texts AS (
{{ distinct_texts() }}
),
parted AS (
    SELECT *, CASE WHEN unit <> '' THEN {{ amount_number("cell", amount) }} ELSE cell END AS bare
    FROM (
        SELECT *, CASE WHEN {{ matches("cell", amount) }} AND NOT {{ matches("cell", no_amount) }} THEN {{ amount_unit("cell", amount) }} ELSE '' END AS unit
        FROM (SELECT *, {{ trimmed("written", missing) }} AS cell FROM texts) AS trimmed
    ) AS with_units
),
shaped AS (
    SELECT *, CASE WHEN cell IS NULL THEN coalesce(trim(written), '') END AS word, CASE
        WHEN cell IS NULL THEN NULL
        WHEN NOT {{ matches("bare", "(?:" ~ shapes.values() | join(")|(?:") ~ ")") }} THEN 'word'
    {% for shape, pattern in shapes.items() %}
        WHEN {{ matches("bare", pattern) }} THEN {{ shape | literal }}
    {% endfor %}
    END AS shape
    FROM parted
)
SELECT
    position,
    shape,
    word,
    CASE WHEN cell <> '0' THEN unit END AS unit,
    CAST(sum(n_cells) AS BIGINT) AS n_cells,
    count(*) AS n_texts,
    min(cell) AS example,
    max(longest - {{ size("written") }} + {{ size("bare") }}) AS longest,
    bool_and(written IS NOT DISTINCT FROM {{ words("cell") }}) AS is_clean,
    bool_or({{ matches("written", '(?s)  +".*') }}) AS is_padded,
    min(narrowest) AS narrowest,
    max(widest_padded) AS widest_padded
FROM shaped
GROUP BY 1, 2, 3, 4
