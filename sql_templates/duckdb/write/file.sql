{# In: a query, a path and its format. CSV fields come with their quotes. Out: the number of rows written. #}
COPY (
{{ select }}
) TO {{ path | literal }} (
    FORMAT {{ format }}
    {% if format == "csv" %}
    , HEADER true, DELIMITER {{ delimiter | literal }}, QUOTE '', ESCAPE ''
    {% endif %}
    {% if format != "parquet" %}
    , COMPRESSION {{ "gzip" if is_gzip else "none" }}
    {% endif %}
)
