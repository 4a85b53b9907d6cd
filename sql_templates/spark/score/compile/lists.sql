{# Spark's spelling of score/compile/lists.sql. #}

{% macro lookup(values, type, position) -%}
{% set element = "ARRAY<INT>" if type == "INT[]" else type %}
element_at(from_json({{ values | json | literal }}, 'ARRAY<{{ element }}>'), {{ position }})
{%- endmacro %}

{% macro choose(expressions, position) -%}
element_at(array({{ expressions | join(", ") }}), {{ position }})
{%- endmacro %}

{% macro join_each(items, item, text, separator) -%}
array_join(transform({{ items }}, {{ item }} -> {{ text }}), {{ separator | literal }})
{%- endmacro %}

{% macro class_at(classes, sql_type, position) -%}
{% set renamed = {"VARCHAR": "STRING", "TIMESTAMP": "TIMESTAMP_NTZ", "TIMESTAMP WITH TIME ZONE": "TIMESTAMP"} %}
CAST({{ choose(classes | map("literal"), position) }} AS {{ renamed.get(sql_type, sql_type) }})
{%- endmacro %}

{% macro at(items, position) %}try_element_at({{ items }}, {{ position }}){% endmacro %}

{% macro position_of(items, value) %}CAST(nullif(array_position({{ items }}, {{ value }}), 0) AS INT){% endmacro %}

{% macro list_of(expressions) %}array({{ expressions | join(", ") }}){% endmacro %}

{% macro struct(fields) -%}
named_struct({% for name, value in fields.items() %}'{{ name }}', {{ value }}{{ ", " if not loop.last }}{% endfor %})
{%- endmacro %}

{% macro typed_list(texts, sql_type) -%}
CAST(from_json({{ texts | json | literal }}, 'ARRAY<STRING>') AS ARRAY<{{ sql_type | type }}>)
{%- endmacro %}

{% macro constant(lists, types) -%}
from_json({{ lists | json | replace(" ", "") | literal }}, '
{%- for name in lists %}{{ name }} ARRAY<{{ types.get(name, "INT") | replace("INT[]", "ARRAY<INT>") | replace("DOUBLE[]", "ARRAY<DOUBLE>") }}>{{ ", " if not loop.last }}{% endfor %}')
{%- endmacro %}

{% macro numbers(count) %}sequence(1, {{ count }}){% endmacro %}

{% macro repeat(value, count) %}array_repeat({{ value }}, {{ count }}){% endmacro %}

{% macro list_sum(items) %}aggregate({{ items }}, 0e0, (sqltree_sum, sqltree_term) -> sqltree_sum + sqltree_term){% endmacro %}

{% macro transform(items, item, value) %}transform({{ items }}, {{ item }} -> {{ value }}){% endmacro %}

{% macro let(value, name) %}transform(array({{ value }}), {{ name }} -> {{ caller() }})[0]{% endmacro %}

{% macro reduce(items, first, so_far, item) -%}
aggregate({{ items }}, {{ first }}, ({{ so_far }}, {{ item }}) -> {{ caller() }})
{%- endmacro %}

{% macro at_bigint(items, position) %}element_at({{ items }}, CAST({{ position }} AS INT)){% endmacro %}

{% macro series(first, last) %}sequence(CAST({{ first }} AS BIGINT), CAST({{ last }} AS BIGINT)){% endmacro %}

{% macro filter(items, item, test) %}filter({{ items }}, {{ item }} -> {{ test }}){% endmacro %}

{% macro sum_where(values, groups, group) -%}
{{ list_sum("zip_with(" ~ values ~ ", " ~ groups ~ ", (sqltree_value, sqltree_group) -> IF(sqltree_group = " ~ group ~ ", sqltree_value, 0e0))") }}
{%- endmacro %}

{% macro number_list(values, type) %}from_json('{{ values | json | replace(" ", "") }}', 'ARRAY<{{ type }}>'){% endmacro %}
