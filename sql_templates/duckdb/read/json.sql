{# In: the files, and perhaps the types of their `columns`. Out: a table function that gives their rows, in types that hold for all of them.
   The date formats fit nothing, so dates stay text: DuckDB would read 15-02-23 as a day in 2015, or in 15. #}
read_json(
    [{{ patterns | map("literal") | join(", ") }}],
    {% if columns is defined %}
    columns = { {% for name, type in columns.items() %}{{ name | identifier }}: {{ type | literal }}{{ ", " if not loop.last }}{% endfor %} },
    {% endif %}
    records = true, compression = '{{ "gzip" if is_gzip else "auto_detect" }}',
    sample_size = -1, maximum_sample_files = -1,
    union_by_name = true, hive_partitioning = false, map_inference_threshold = -1, field_appearance_threshold = 0,
    dateformat = 'never %Y', timestampformat = 'never %Y'
)
