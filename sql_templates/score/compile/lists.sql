{# Lists, which DuckDB and Spark spell differently. Positions count from 1. #}

{# The element at `position` of the constant `values`, of `type` INT, DOUBLE, STRING or INT[].
   One text constant is parsed far sooner than a list of thousands. #}
{% macro lookup(values, type, position) -%}
from_json({{ values | json | literal }}, '["{{ type }}"]')[{{ position }}]
{%- endmacro %}

{# The value of the one of `expressions` at `position`. #}
{% macro choose(expressions, position) -%}
[{{ expressions | join(", ") }}][{{ position }}]
{%- endmacro %}

{# The `text` of each `item` of a list, with a `separator` between them. #}
{% macro join_each(items, item, text, separator) -%}
array_to_string(list_transform({{ items }}, lambda {{ item }}: {{ text }}), {{ separator | literal }})
{%- endmacro %}

{# The one of the `classes`, which are text, at `position`, as a value of `sql_type`. #}
{% macro class_at(classes, sql_type, position) -%}
CAST([{{ classes | map("literal") | join(", ") }}] AS {{ sql_type }}[])[{{ position }}]
{%- endmacro %}

{# The element of a list at `position`; NULL where there is none. #}
{% macro at(items, position) %}{{ items }}[{{ position }}]{% endmacro %}

{# The position of `value` in a list; NULL where it is absent. #}
{% macro position_of(items, value) %}list_position({{ items }}, {{ value }}){% endmacro %}

{% macro list_of(expressions) %}[{{ expressions | join(", ") }}]{% endmacro %}

{% macro struct(fields) -%}
struct_pack({% for name, value in fields.items() %}{{ name }} := {{ value }}{{ ", " if not loop.last }}{% endfor %})
{%- endmacro %}

{# The constant `texts` as a list of `sql_type`. #}
{% macro typed_list(texts, sql_type) -%}
CAST(from_json({{ texts | json | literal }}, '["VARCHAR"]') AS {{ sql_type }}[])
{%- endmacro %}

{# A struct of the constant `lists`, whose elements are INT unless `types` says otherwise. #}
{% macro constant(lists, types) -%}
from_json({{ lists | json | replace(" ", "") | literal }}, '{
{%- for name in lists %}"{{ name }}": ["{{ types.get(name, "INT") }}"]{{ ", " if not loop.last }}{% endfor %}}')
{%- endmacro %}

{# The list of 1 to `count`. #}
{% macro numbers(count) %}generate_series(1, {{ count }}){% endmacro %}

{% macro repeat(value, count) %}list_resize([{{ value }}], {{ count }}, {{ value }}){% endmacro %}

{% macro list_sum(items) %}list_sum({{ items }}){% endmacro %}

{# The list of `value` for each `item` of a list. #}
{% macro transform(items, item, value) %}list_transform({{ items }}, lambda {{ item }}: {{ value }}){% endmacro %}

{# The caller's expression, in which `name` stands for `value`. #}
{% macro let(value, name) %}list_transform([{{ value }}], lambda {{ name }}: {{ caller() }})[1]{% endmacro %}

{# The caller's expression for each `item` of a list in turn, in which `so_far` is its last value, or `first`. #}
{% macro reduce(items, first, so_far, item) -%}
list_reduce({{ items }}, lambda {{ so_far }}, {{ item }}: {{ caller() }}, {{ first }})
{%- endmacro %}

{# As `at`, for a BIGINT `position`. #}
{% macro at_bigint(items, position) %}{{ items }}[{{ position }}]{% endmacro %}

{# The BIGINTs from `first` to `last`, of which there is at least one. #}
{% macro series(first, last) %}generate_series({{ first }}, {{ last }}){% endmacro %}

{# Each `item` of a list that passes a `test`. #}
{% macro filter(items, item, test) %}list_filter({{ items }}, lambda {{ item }}: {{ test }}){% endmacro %}

{# The sum of those `values` whose like-placed one of `groups` is `group`; 0 if there are none. #}
{% macro sum_where(values, groups, group) -%}
coalesce(list_inner_product({{ values }}, list_transform({{ groups }}, lambda sqltree_group: CAST(sqltree_group = {{ group }} AS DOUBLE))), 0e0)
{%- endmacro %}

{# The constant `values` as a list of BIGINT or DOUBLE. #}
{% macro number_list(values, type) %}from_json('{{ values | json | replace(" ", "") }}', '["{{ type }}"]'){% endmacro %}
