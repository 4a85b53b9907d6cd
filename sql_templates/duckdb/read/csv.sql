{# In: the column names, and a scan for each run of files with one layout.
   Out: every row in order, with each cell as written, and then the partition keys. `drops_blank` leaves out rows
   of empty cells. The words in `bare` are NULL where they have no quotes; with `bare_in`, in those columns alone.
   A row that repeats a header of two or more names, as where files were joined, is not data.
   Nothing is left to DuckDB's sniffer, which drops and rewrites rows without a word. #}
{% from "data/values.sql" import of_file %}
{% macro cell(at, name) -%}
{% if not bare_in %}field.c{{ at }}
{%- elif name in bare_in %}nullif(field.c{{ at }}, '')
{%- else %}nullif(coalesce(field.c{{ at }}, {{ bare[0] | literal }}), '')
{%- endif %}
{%- endmacro %}
{% for scan in scans %}
{% set fields = range(scan.layout.names | length) %}
SELECT
    {% for name in names %}
    {{ cell(scan.positions[name], name) if name in scan.positions else "CAST(NULL AS VARCHAR)" }} AS {{ name | identifier }}{{ "," if not loop.last }}
    {% endfor %}
    {% for key, values in scan.partitions.items() %}
    , CAST({{ of_file(values) }} AS VARCHAR) AS {{ key | identifier }}
    {% endfor %}
FROM read_csv(
    [{{ scan.patterns | map("literal") | join(", ") }}],
    columns = { {% for at in fields %}c{{ at }}: 'VARCHAR'{{ ", " if not loop.last }}{% endfor %} },
    delim = {{ scan.layout.delimiter | literal }}, skip = {{ scan.layout.skip }}, header = false,
    compression = {{ scan.compression | literal }}, auto_detect = false, strict_mode = true,
    {% if bare %}
    nullstr = [{% for word in bare %}{{ word | literal }}{{ ", " ~ (" " ~ word) | literal if scan.layout.delimiter != " " }}{{ ", " if not loop.last }}{% endfor %}],
    allow_quoted_nulls = false,
    {% endif %}
    quote = '"', escape = '"', comment = '', hive_partitioning = false
) AS field
WHERE TRUE
{% if drops_blank %}
    AND CASE WHEN field.c0 >= '!' AND field.c0 <= '~' THEN TRUE
        ELSE trim(concat({% for at in fields %}{{ cell(at, none) }}{{ ", " if not loop.last }}{% endfor %})) <> '' END
{% endif %}
{% if fields | length > 1 %}
    AND ({% for name in scan.layout.names[:8] %}trim(coalesce(field.c{{ loop.index0 }}, '')) COLLATE "binary" <> {{ name | literal }}{{ " OR " if not loop.last }}{% endfor %})
{% endif %}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
