{#- The spellings that the learner needs and that engines do not share. These are DuckDB's. -#}

{# A row for each of `columns` (by feature), as `f` and `v`. #}
{% macro unpivot(columns) -%}
unnest([{{ columns | join(", ") }}]) AS f, unnest([{{ columns.values() | join(", ") }}]) AS v
{%- endmacro %}

{# The place of `value` among `texts`, from 1; NULL if it is none of them. #}
{% macro position(texts, value) %}list_position([{{ texts | map("literal") | join(", ") }}], {{ value }}){% endmacro %}

{# The item of `numbers` at `index`, from 1. As one string, a long list is quick to parse. #}
{% macro item(numbers, index, sql_type) %}CAST('[{{ numbers | join(",") }}]' AS {{ sql_type }}[])[{{ index }}]{% endmacro %}

{# The smallest type for whole numbers from 0 below `limit`. #}
{% macro small(limit) %}{{ "UTINYINT" if limit <= 256 else "SMALLINT" if limit <= 32768 else "INTEGER" }}{% endmacro %}

{% macro quotient(a, b) %}({{ a }}) // {{ b }}{% endmacro %}

{% macro shifted(x, bits) %}(({{ x }}) >> ({{ bits }})){% endmacro %}

{% macro floor(x) %}floor({{ x }}){% endmacro %}

{# A non-negative hash. DuckDB joins the last column in by XOR, so without a second hash two salts would be
   the same draw in disguise. #}
{% macro hash(columns) %}CAST(hash(hash({{ columns | join(", ") }})) >> 1 AS BIGINT){% endmacro %}

{# The sum of values between 0 and 1, in fixed point, so that the order of the rows makes no difference. #}
{% macro steady_sum(x) %}CAST(sum(CAST(({{ x }}) * 2305843009213693952e0 AS BIGINT)) AS DOUBLE) / 2305843009213693952e0{% endmacro %}

{# A date or time as a count of its unit. The infinities become the ends of BIGINT. #}
{% macro units(x, column) -%}
{% if column.kind == "time" %}epoch_us({{ x }})
{%- else -%}
CASE WHEN isfinite({{ x }}) THEN {{ x ~ " - DATE '1970-01-01'" if column.unit == "D" else "epoch_" ~ column.unit ~ "(" ~ x ~ ")" }}
    WHEN {{ x }} = 'infinity' THEN 9223372036854775807 WHEN {{ x }} = '-infinity' THEN -9223372036854775807 END
{%- endif %}
{%- endmacro %}

{# The nearest whole number, still as a DOUBLE. #}
{% macro whole(x) %}floor({{ x }} + 0.5e0){% endmacro %}

{# A different number for each row, in any order. #}
{% macro row_number() %}CAST(row_number() OVER () AS INTEGER){% endmacro %}

{% macro array(items) %}[{{ items | join(", ") }}]{% endmacro %}

{% macro without_nulls(array) %}list_filter({{ array }}, lambda item: item IS NOT NULL){% endmacro %}

{# An array's item at `index`, from 1. #}
{% macro element(array, index) %}{{ array }}[{{ index }}]{% endmacro %}

{# A row for each item of an array. #}
{% macro each(array) %}unnest({{ array }}){% endmacro %}

{# Records compare field by field. #}
{% macro record(fields) %}{ {% for name, x in fields.items() %}'{{ name }}': {{ x }}{{ ", " if not loop.last }}{% endfor %} }{% endmacro %}
