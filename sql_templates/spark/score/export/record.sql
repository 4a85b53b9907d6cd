{# Spark's spelling of score/export/record.sql. #}
struct({% for name, value in fields.items() %}{{ value }} AS {{ name }}{{ ", " if not loop.last }}{% endfor %})
