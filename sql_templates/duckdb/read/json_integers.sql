{# In: rows of JSON, and some fields of numbers that are read as text.
   Out, in one row: for each, whether it has an integer too long for a DOUBLE, and whether all are integers
   that a DECIMAL holds. #}
SELECT
{% for name in names %}
    bool_or(regexp_full_match({{ name | identifier }}, '-?\d{16,}')),
    bool_and(regexp_full_match({{ name | identifier }}, '-?\d{1,38}')){{ "," if not loop.last }}
{% endfor %}
FROM {{ scan }}
