{# Expressions for one value. Each macro takes SQL text and DuckDB's type names, and gives SQL text.
   None of them depends on the connection's time zone or collation. #}
{% set INSTANT = "TIMESTAMP WITH TIME ZONE" %}

{% macro constant(value) %}{{ value | literal }}{% endmacro %}

{# A user's column, with NaN as NULL. DuckDB would skip isnan or nullif where Parquet statistics show no NaN,
   and most writers leave it out of them. #}
{% macro column(name, type) -%}
{% if type in ("FLOAT", "DOUBLE") -%}
(CASE WHEN isfinite({{ name | identifier }}) OR isinf({{ name | identifier }}) THEN {{ name | identifier }} END)
{%- else -%}
{{ name | identifier }}
{%- endif %}
{%- endmacro %}

{# A cast in which a time with no zone is UTC. #}
{% macro converted(value, from, to) -%}
{% if from == to or value == "NULL" -%}
CAST({{ value }} AS {{ to }})
{%- elif from == INSTANT -%}
CAST(timezone('UTC', {{ value }}) AS {{ to }})
{%- elif to == INSTANT and from != "TIMESTAMPTZ_NS" -%}
timezone('UTC', CAST({{ value }} AS TIMESTAMP))
{%- elif to == "FLOAT" -%}
coalesce(TRY_CAST({{ value }} AS FLOAT), CAST(sign({{ value }}) AS FLOAT) * CAST('inf' AS FLOAT))
{%- else -%}
CAST({{ value }} AS {{ to }})
{%- endif %}
{%- endmacro %}

{# The text of a category. Adding 0 turns -0.0 into 0.0. #}
{% macro category(value, type) -%}
{% if type == "VARCHAR" -%}
({{ value }} COLLATE "binary")
{%- elif type == INSTANT -%}
(CAST(timezone('UTC', {{ value }}) AS VARCHAR) || '+00')
{%- else -%}
CAST({{ value }}{{ " + 0" if type in ("FLOAT", "DOUBLE") }} AS VARCHAR)
{%- endif %}
{%- endmacro %}

{# The category of a column that was text in training. The code 7 may arrive as the number 7.0. #}
{% macro code(value, type, is_number) -%}
{% if is_number -%}
regexp_replace({{ category(value, type) }}, '\.0+$', '')
{%- else -%}
{{ category(value, type) }}
{%- endif %}
{%- endmacro %}

{# The category of a column that had the type `to` in training. A value that `to` cannot hold keeps its own
   text, and so is unseen: 1.4 is not the category 1. #}
{% macro recoded(value, from, to, is_number) -%}
{% set own = category(value, from) %}
{% set same = attempted(value if from == "BOOLEAN" or to == "BOOLEAN" else own, to) %}
CASE WHEN {{ same }} IS NOT NULL
{%- if is_number and to not in ("FLOAT", "DOUBLE") %}
 AND coalesce(TRY_CAST({{ same }} AS DOUBLE) = TRY_CAST({{ value if from == "BOOLEAN" else own }} AS DOUBLE), TRUE)
{%- endif %}
 THEN {{ category(same, to) }} ELSE {{ own }} END
{%- endmacro %}

{# Some texts as training spelt them. #}
{% macro respelled(text, spellings) -%}
{% set place = "list_position([" ~ spellings | map("literal") | join(", ") ~ "], " ~ text ~ ")" %}
(coalesce([{{ spellings.values() | map("literal") | join(", ") }}][{{ place }}], {{ text }}) COLLATE "binary")
{%- endmacro %}

{# A value, or NULL where it is one of the `sentinels`, which are texts of the given type. #}
{% macro without(value, sentinels, type) -%}
CASE WHEN {% for each in sentinels %}{{ value }}{{ ' COLLATE "binary"' if type == "VARCHAR" }} <> CAST({{ each | literal }} AS {{ type }}){{ " AND " if not loop.last }}{% endfor %} THEN {{ value }} END
{%- endmacro %}

{# An INTERVAL as a number. #}
{% macro seconds(value) %}round(epoch({{ value }}), 6){% endmacro %}

{% macro matches(text, pattern) %}regexp_full_match({{ text }}, {{ pattern | literal }}){% endmacro %}

{% macro matching(cell, pattern) %}CASE WHEN {{ matches(cell, pattern) }} THEN {{ cell }} END{% endmacro %}

{# Untyped text, such as a CSV cell: without outer spaces, and NULL where it is a word for missing.
   DuckDB would make a join of NOT IN, which shuffles the rows. #}
{% macro trimmed(text, missing) %}{{ unless_word("trim(" ~ text ~ ")", missing) }}{% endmacro %}

{% macro unless_word(text, words) -%}
CASE WHEN list_position([{{ words | map("literal") | join(", ") }}], {{ text }} COLLATE "binary") IS NULL THEN {{ text }} END
{%- endmacro %}

{% macro cell(name, missing) -%}
{% set text = "CAST(" ~ name | identifier ~ " AS " ~ "VARCHAR" | type ~ ")" %}
{{ trimmed(text, missing) if missing else text }}
{%- endmacro %}

{# A cell that stays text. A letter and its accent are one character, however the file stores them. #}
{% macro words(cell) %}nfc_normalize({{ cell }}){% endmacro %}

{# The parts of a cell that matches shapes.AMOUNT. A bracket is a minus. #}
{% macro group(cell, pattern, at) %}regexp_extract({{ cell }}, {{ ("^(?:" ~ pattern ~ ")$") | literal }}, {{ at }}){% endmacro %}

{% macro amount_number(cell, pattern) -%}
(replace({{ group(cell, pattern, 1) }}, '(', '-') || {{ group(cell, pattern, 3) }})
{%- endmacro %}

{% macro amount_unit(cell, pattern) -%}
trim({{ group(cell, pattern, 2) }} || ' ' || {{ group(cell, pattern, 4) }})
{%- endmacro %}

{# A number as people write it, made fit for a cast: no thousands marks, a plain leading minus, a decimal point. #}
{% macro digits(cell, mark) -%}
replace(regexp_replace(regexp_replace({{ cell }}, '^[−(](.*)|^(.*)-$', '-\1\2'), '[^0-9A-Za-z+{{ mark }}-]', '', 'g'), ',', '.')
{%- endmacro %}

{# A cell as `type`, or NULL where it is not one. #}
{% macro attempted(cell, type) -%}
{% if type == INSTANT -%}
TRY_CAST(regexp_replace(regexp_replace({{ cell }}, '^([\d/-]+)$', '\1 00:00:00'), '([ T][\d:.]+)$', '\1+00') AS TIMESTAMPTZ)
{%- else -%}
TRY_CAST({{ cell }} AS {{ type }})
{%- endif %}
{%- endmacro %}

{# A timestamp with its `offset` from UTC put at 0, so that its day in UTC is the one that is written. #}
{% macro rezoned(cell, offset) -%}
regexp_replace({{ cell }}, {{ ('([:.]\\d+ ?(?:[AaPp][Mm] ?)?)' ~ offset ~ '$') | literal }}, '\1+00')
{%- endmacro %}

{# A cell as a date in one of the formats of `steps`, or NULL. A year of two digits is the last such up to
   `latest_year`. %Y would read 23 as the year 23. #}
{% macro parsed(cell, steps, type, latest_year) -%}
{% set moment %}
coalesce({% for step in steps %}
{% set read = "try_strptime(" ~ cell ~ ", [" ~ step.formats | map("literal") | join(", ") ~ "])" %}
{% set at = "timezone('UTC', " ~ read ~ ")" if step.has_offset else "CAST(" ~ read ~ " AS TIMESTAMP)" %}
{% if step.has_short_year %}{{ at }} + to_years(CAST(100 * floor(({{ latest_year }} - year({{ at }})) / 100e0) AS INTEGER))
{%- else %}CASE WHEN year({{ at }}) >= 100 THEN {{ at }} END{% endif %}{{ ", " if not loop.last }}{% endfor %})
{%- endset %}
{{ converted(moment, "TIMESTAMP", type) }}
{%- endmacro %}

{# A cell such as 3:00 PM, 3 p.m. or 15:00 as a TIME, or NULL. #}
{% macro time_of_day(cell) -%}
CAST(try_strptime(regexp_replace(regexp_replace({{ cell }}, '[ \x{202f}]', '', 'g'), '\.?([Mm])\.?$', '\1'), ['%I:%M%p', '%I:%M:%S%p', '%I%p', '%H:%M', '%H:%M:%S', '%H:%M:%S.%f']) AS TIME)
{%- endmacro %}

{# A cell such as 34:45, 102:10:05 or 1 days 02:00:00 in seconds, or NULL where it does not match `pattern`. #}
{% macro duration(cell, pattern) -%}
{% set clock = "string_split(regexp_extract(" ~ cell ~ ", '\\d+:.*'), ':')" %}
CASE WHEN {{ matches(cell, pattern) }} THEN round(86400 * coalesce(TRY_CAST(regexp_extract({{ cell }}, '^(-?\d+) d', 1) AS DOUBLE), 0) + CASE WHEN regexp_matches({{ cell }}, '-\d+:') THEN -1 ELSE 1 END * ({% for factor in (1, 60, 3600) %}{{ factor }} * coalesce(TRY_CAST({{ clock }}[-{{ loop.index }}] AS DOUBLE), 0){{ " + " if not loop.last }}{% endfor %}), 6) END
{%- endmacro %}

{# The value for the file that a row was read from. #}
{% macro of_file(values) %}[{{ values | map("literal") | join(", ") }}][CAST(file_index AS BIGINT) + 1]{% endmacro %}
