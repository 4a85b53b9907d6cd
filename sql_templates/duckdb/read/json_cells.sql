{# In: rows of JSON, their columns' `types`, those of `mixed` types, and those of `long` integers in text.
   Out: the rows, with the mixed columns as text. #}
SELECT
{% for name in types %}
{% set cell = name | identifier ~ (" ->> '$'" if name in mixed else "") %}
    {{ "CAST(" ~ cell ~ " AS " ~ types[name] ~ ")" if name in long else cell }} AS {{ name | identifier }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ scan }}
