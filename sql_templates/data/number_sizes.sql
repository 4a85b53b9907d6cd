{# In: a relation, and a column of long numbers as text.
   Out: whether BIGINT holds them, whether one has an exponent, whether DOUBLE keeps them apart, and the most digits
   before and after the point. A program prints a DOUBLE in at most 17 significant digits. #}
{% from "data/values.sql" import matches %}
WITH numbers AS (
    SELECT written, replace(replace(written, '+', ''), '-', '') AS digits
    FROM (SELECT {{ digits }} AS written FROM {{ relation }}) AS cells
    WHERE written IS NOT NULL
)
SELECT
    bool_and(TRY_CAST(written AS BIGINT) IS NOT NULL),
    bool_or({{ matches("digits", ".*[a-zA-Z].*") }}),
    bool_and(
        length(trim(BOTH '0' FROM replace(digits, '.', ''))) <= 17 AND (contains(digits, '.') OR length(digits) <= 15)
    ),
    max(length(split_part(digits, '.', 1))),
    max(length(split_part(digits, '.', 2)))
FROM numbers
