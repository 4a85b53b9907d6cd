{# In: the files. Out: a table function that gives their rows, with columns matched by name.
   Not can_have_nan: with it, DuckDB gives NaN as the maximum of every column of floats. #}
read_parquet([{{ patterns | map("literal") | join(", ") }}], hive_partitioning = false, union_by_name = true)
