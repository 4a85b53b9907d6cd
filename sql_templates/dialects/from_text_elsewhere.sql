{# In: an `engine` other than DuckDB, a column's `value` there, its `type` in the model, and its `notation` as text,
   which is of a number, of a duration such as 34:45, or in ISO form. With `fields`, it is a date whose numbers have those places.
   Out: an expression for the value in that type, or NULL where the text is none. #}
{% set as_text = {
    "postgres": 'btrim(%s::text COLLATE "C")',
    "sqlite": "trim(%s)",
    "mysql": "TRIM(CAST(%s AS CHAR))",
    "clickhouse": "trimBoth(toString(%s))",
    "spark": "trim(CAST(%s AS STRING))",
    "bigquery": "TRIM(CAST(%s AS STRING))",
    "snowflake": "TRIM(%s::VARCHAR)",
    "tsql": "LTRIM(RTRIM(CAST(%s AS NVARCHAR(4000))))",
} %}
{% set ZONED = "TIMESTAMP WITH TIME ZONE" %}
{% set target = {
    "postgres": {"DOUBLE": "float8", ZONED: "timestamptz"},
    "mysql": {"TIMESTAMP": "DATETIME(6)", "TIME": "TIME(6)"},
    "spark": {"TIMESTAMP": "TIMESTAMP_NTZ", ZONED: "TIMESTAMP"},
    "bigquery": {"DOUBLE": "FLOAT64", "TIMESTAMP": "DATETIME", ZONED: "TIMESTAMP"},
    "snowflake": {"TIMESTAMP": "TIMESTAMP_NTZ", ZONED: "TIMESTAMP_TZ"},
    "tsql": {"DOUBLE": "FLOAT", "TIMESTAMP": "DATETIME2", ZONED: "DATETIMEOFFSET"},
}.get(engine, {}).get(type, type) %}
{% set text = as_text[engine] % value %}

{% macro guarded(text, pattern, read) -%}
(CASE WHEN {{ {"postgres": "%s ~ '%s'", "mysql": "%s REGEXP '%s'", "clickhouse": "match(%s, '%s')", "bigquery": "REGEXP_CONTAINS(%s, '%s')"}[engine] % (text, pattern) }} THEN {{ read }} END)
{%- endmacro %}

{% macro number(text) -%}
{% if engine == "sqlite" -%}
(CASE WHEN {{ text }} GLOB '*[0-9]*' AND {{ text }} NOT GLOB '*[^0-9.eE+-]*' THEN CAST({{ text }} AS REAL) END)
{%- elif engine in ("postgres", "mysql") -%}
{{ guarded(text, "^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?$", "CAST(" ~ text ~ " AS " ~ target ~ ")") }}
{%- elif engine == "clickhouse" -%}
toFloat64OrNull({{ text }})
{%- else -%}
{{ "SAFE" if engine == "bigquery" else "TRY" }}_CAST(NULLIF({{ text }}, '') AS {{ target }})
{%- endif %}
{%- endmacro %}

{% macro moment(text) -%}
{% set start = "^[0-9][0-9]?:[0-9][0-9]" if type == "TIME" else "^[0-9]{4}-[0-9][0-9]-[0-9][0-9]" %}
{% if engine == "sqlite" and type == "DATE" -%}
date(CASE WHEN {{ text }} GLOB '[0-9][0-9][0-9][0-9]-*' THEN substr({{ text }}, 1, 10) END)
{%- elif engine == "sqlite" -%}
(CASE WHEN {{ text }} GLOB '[0-9][0-9]*[:-]*' AND time({{ text }}) IS NOT NULL THEN {{ text }}{{ " || CASE length(" ~ text ~ ") WHEN 5 THEN ':00' ELSE '' END" if type == "TIME" }} END)
{%- elif engine == "clickhouse" and type == "DATE" -%}
{{ guarded(text, start, "toDate32OrNull(substring(" ~ text ~ ", 1, 10))") }}
{%- elif engine == "clickhouse" and type == "TIME" -%}
{{ guarded(text, start, "toTime64OrNull(if(length(" ~ text ~ ") = 5, concat(" ~ text ~ ", ':00'), " ~ text ~ "), 6)") }}
{%- elif engine == "clickhouse" -%}
{{ guarded(text, start, "parseDateTime64BestEffortOrNull(" ~ text ~ ", 6" ~ (", 'UTC')" if type == ZONED else ")")) }}
{%- elif engine == "bigquery" and type != "DATE" -%}
{{ guarded(text, start, "CAST(REGEXP_REPLACE(" ~ text ~ ", r'((^|[ T])[0-9]+:[0-9]+)$', r'\\1:00') AS " ~ target ~ ")") }}
{%- elif engine in ("postgres", "mysql", "bigquery") -%}
{{ guarded(text, start, "CAST(" ~ ("LEFT(" ~ text ~ ", 10)" if type == "DATE" else text) ~ " AS " ~ target ~ ")") }}
{%- else -%}
TRY_CAST(CASE WHEN {{ text }} LIKE '{{ "%:%" if type == "TIME" else "____-__-__%" }}' THEN {{ text }} END AS {{ target }})
{%- endif %}
{%- endmacro %}

{# The number at a place, counted from 1, between the marks. #}
{% macro field(at, text, mark) -%}
{% set mark = mark | literal %}
{% if engine == "sqlite" -%}
json_extract('[' || replace(json_quote({{ text }}), {{ mark }}, '","') || ']', '$[{{ at - 1 }}]')
{%- elif engine == "mysql" -%}
SUBSTRING_INDEX(SUBSTRING_INDEX({{ text }}, {{ mark }}, {{ at }}), {{ mark }}, -1)
{%- elif engine == "clickhouse" -%}
splitByChar({{ mark }}, ifNull({{ text }}, ''))[{{ at }}]
{%- elif engine == "bigquery" -%}
SPLIT({{ text }}, {{ mark }})[SAFE_ORDINAL({{ at }})]
{%- elif engine == "tsql" -%}
PARSENAME(REPLACE({{ text }}, {{ mark }}, '.'), {{ fields | length - at }})
{%- else -%}
split_part({{ text }}, {{ mark }}, {{ at }})
{%- endif %}
{%- endmacro %}

{% macro joined(parts) -%}
{{ "(" ~ parts | join(" || ") ~ ")" if engine == "sqlite" else "CONCAT(" ~ parts | join(", ") ~ ")" }}
{%- endmacro %}

{% macro two_digits(at) -%}
{{ ("substr(%s, -2)" if engine == "sqlite" else "RIGHT(%s, 2)") % joined(["'0'", field(at, text, fields.mark)]) }}
{%- endmacro %}

{% if notation.is_duration %}
{% set clock = joined(["CASE WHEN " ~ text ~ " LIKE '%:%:%' THEN '' ELSE '0:' END", "REPLACE(" ~ text ~ ", '-', '')"]) %}
(CASE WHEN {{ text }} LIKE '-%:%' THEN -1 WHEN {{ text }} LIKE '%:%' THEN 1 END * ROUND(1000000 * (
{%- for seconds in (3600, 60, 1) %}{{ seconds }} * {{ number(field(loop.index, clock, ":")) }}{{ " + " if not loop.last }}{% endfor -%}
)) / 1000000)
{% elif fields %}
{% set parts = [field(fields.Y, text, fields.mark), "'-'", two_digits(fields.m), "'-'", two_digits(fields.d) if "d" in fields else "'01'"] %}
COALESCE({{ moment(text) }}, {{ moment(joined(parts)) }})
{% elif type != "DOUBLE" %}
{{ moment(text) }}
{% elif notation.decimal == "," %}
{{ number("REPLACE(REPLACE(" ~ text ~ ", '.', ''), ',', '.')") }}
{% else %}
{{ number("REPLACE(" ~ text ~ ", ',', '')") }}
{% endif %}
