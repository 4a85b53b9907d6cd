{# Spark's spelling of the macros in data/values.sql that tables need. The session's time zone is UTC. #}
{% include shared %}

{% macro column(name, type) -%}
{{ "nanvl(" ~ name | identifier ~ ", CAST(NULL AS " ~ type ~ "))" if type in ("FLOAT", "DOUBLE") else name | identifier }}
{%- endmacro %}

{% macro converted(value, from, to) %}CAST({{ value }} AS {{ to | type }}){% endmacro %}

{# DuckDB's text for a float. Java turns to an exponent sooner (1.0E7), and there not always with the fewest digits. #}
{% macro float_text(value, type) -%}
{% set plain = "CAST(" ~ value ~ " + CAST(0 AS " ~ type ~ ") AS STRING)" %}
{% set spellings = ["%.5e", "%.6e", "%.7e", "%.8e"] if type == "FLOAT" else ["%.14e", "%.15e", "%.16e"] %}
CASE WHEN {{ value }} IS NULL OR NOT contains({{ plain }}, 'E') THEN replace({{ plain }}, 'Infinity', 'inf') ELSE get(transform(
    filter(array({% for spelling in spellings %}format_string('{{ spelling }}', {{ value }}){{ ", " if not loop.last }}{% endfor %}),
        sqltree_text -> CAST(sqltree_text AS {{ type }}) = {{ value }}),
    sqltree_text -> CASE WHEN CAST(substring_index(sqltree_text, 'e', -1) AS INT) BETWEEN -4 AND 15
        THEN regexp_replace(CAST(CAST(sqltree_text AS DECIMAL(38, 21)) AS STRING), '(?<![.])0+$', '')
        ELSE regexp_replace(sqltree_text, '[.]?0*e', 'e') END), 0) END
{%- endmacro %}

{% macro category(value, type) -%}
{% if type == "VARCHAR" -%}
collate(CAST({{ value }} AS STRING), 'UTF8_BINARY')
{%- elif type in ("FLOAT", "DOUBLE") -%}
{{ float_text(value, type) }}
{%- elif type.startswith("DECIMAL") and type[8:-1].split(",") | unique | list | length == 1 -%}
{# Where the type has no place before the point, DuckDB writes .05. #}
replace(CAST({{ value }} AS STRING), '0.', '.')
{%- else -%}
(CAST({{ value }} AS STRING){{ " || '+00'" if type == INSTANT }})
{%- endif %}
{%- endmacro %}

{% macro code(value, type, is_number) -%}
{{ "regexp_replace(" ~ category(value, type) ~ ", '[.]0+$', '')" if is_number else category(value, type) }}
{%- endmacro %}

{% macro recoded(value, from, to, is_number) -%}
{% set own = category(value, from) %}
{% set same = "TRY_CAST(" ~ (own if to in ("FLOAT", "DOUBLE") and from != "BOOLEAN" else value) ~ " AS " ~ to | type ~ ")" %}
CASE WHEN {{ same }} IS NOT NULL
{%- if is_number and to not in ("FLOAT", "DOUBLE") %}
 AND coalesce(TRY_CAST({{ same }} AS DOUBLE) = TRY_CAST({{ value if from == "BOOLEAN" else own }} AS DOUBLE), TRUE)
{%- endif %}
 THEN {{ category(same, to) }} ELSE {{ own }} END
{%- endmacro %}

{% macro respelled(text, spellings) -%}
coalesce(try_element_at(map({% for pair in spellings.items() %}{{ pair | map("literal") | join(", ") }}{{ ", " if not loop.last }}{% endfor %}), {{ text }}), {{ text }})
{%- endmacro %}

{% macro without(value, sentinels, type) -%}
CASE WHEN {{ value }} NOT IN ({% for each in sentinels %}CAST({{ each | literal }} AS {{ type | type }}){{ ", " if not loop.last }}{% endfor %}) THEN {{ value }} END
{%- endmacro %}

{% macro seconds(value) %}CAST(CAST(CAST({{ value }} AS INTERVAL DAY TO SECOND) AS DECIMAL(38,6)) AS DOUBLE){% endmacro %}

{% macro matches(text, pattern) %}regexp_like({{ text }}, {{ ("^(?:" ~ pattern ~ ")\\z") | literal }}){% endmacro %}

{% macro unless_word(text, words) -%}
CASE WHEN collate({{ text }}, 'UTF8_BINARY') NOT IN ({{ words | map("literal") | join(", ") }}) THEN {{ text }} END
{%- endmacro %}

{% macro words(cell) %}{{ cell }}{% endmacro %}

{% macro digits(cell, mark) -%}
replace(regexp_replace(regexp_replace({{ cell }}, '^[−(](.*)|^(.*)-$', '-$1$2'), '[^0-9A-Za-z+{{ mark }}-]', ''), ',', '.')
{%- endmacro %}

{% macro attempted(cell, type) -%}
TRY_CAST({{ "replace(" ~ cell ~ ", '/', '-')" if type.startswith(("DATE", "TIMESTAMP")) else cell }} AS {{ type | type }})
{%- endmacro %}

{% macro rezoned(cell, offset) -%}
regexp_replace({{ cell }}, {{ ("([:.][0-9]+)" ~ offset ~ "$") | literal }}, '$1+00')
{%- endmacro %}
