{#- Spark's spelling of the macros in engine.sql. -#}
{% include shared %}

{% macro unpivot(columns) -%}
inline(array({% for f, column in columns.items() %}struct({{ f }} AS f, {{ column }} AS v){{ ", " if not loop.last }}{% endfor %})) AS (f, v)
{%- endmacro %}

{% macro position(texts, value) %}nullif(array_position(array({{ texts | map("literal") | join(", ") }}), {{ value }}), 0){% endmacro %}

{% macro item(numbers, index, sql_type) %}element_at(from_json('[{{ numbers | join(",") }}]', 'ARRAY<{{ sql_type }}>'), CAST({{ index }} AS INT)){% endmacro %}

{# A row gives every number eight bytes, so a smaller type would save nothing. #}
{% macro small(limit) %}INTEGER{% endmacro %}

{% macro quotient(a, b) %}({{ a }}) DIV {{ b }}{% endmacro %}

{# After the word `array`, Spark takes >> for the end of a nested type. #}
{% macro shifted(x, bits) %}shiftright({{ x }}, CAST({{ bits }} AS INT)){% endmacro %}

{% macro hash(columns) %}shiftrightunsigned(xxhash64({{ columns | join(", ") }}), 1){% endmacro %}

{# There is no 128-bit integer and DECIMAL is slow, so the bits are summed in three runs, which 2^42 rows would fill. #}
{% macro steady_sum(x) -%}
{% set fixed = "CAST(rint((" ~ x ~ ") * 2305843009213693952e0) AS BIGINT)" %}
CAST(sum(shiftright({{ fixed }}, 42)) * 4398046511104BD + sum(shiftright({{ fixed }}, 21) & 2097151) * 2097152BD
    + sum({{ fixed }} & 2097151) AS DOUBLE) / 2305843009213693952e0
{%- endmacro %}

{% macro units(x, column) -%}
{% if column.kind == "time" %}time_diff('MICROSECOND', TIME '00:00:00', {{ x }})
{%- elif column.unit == "D" %}unix_date({{ x }})
{%- else %}unix_micros(CAST({{ x }} AS TIMESTAMP)){% endif %}
{%- endmacro %}

{% macro whole(x) %}rint({{ x }}){% endmacro %}

{% macro row_number() %}monotonically_increasing_id(){% endmacro %}

{% macro array(items) %}array({{ items | join(", ") }}){% endmacro %}

{% macro without_nulls(array) %}array_compact({{ array }}){% endmacro %}

{% macro element(array, index) %}element_at({{ array }}, {{ index }}){% endmacro %}

{% macro each(array) %}explode({{ array }}){% endmacro %}

{% macro record(fields) %}struct({% for name, x in fields.items() %}{{ x }} AS {{ name }}{{ ", " if not loop.last }}{% endfor %}){% endmacro %}
