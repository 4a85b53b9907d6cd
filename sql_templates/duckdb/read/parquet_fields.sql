{# In: the files. Out: every field of each file's schema, depth first. #}
SELECT file_name, name, num_children FROM parquet_schema([{{ patterns | map("literal") | join(", ") }}])
