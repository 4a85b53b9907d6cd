{# In: the `position` of a path among several, and three `names`.
   Out, one to a line: what sorts a scan's rows by path, file and row. Padded numbers put part-2 before part-10. #}
{{ position }} AS {{ names[0] }}
regexp_replace(regexp_replace(_metadata.file_path, '([0-9]+)', '{{ "0" * 20 }}$1'), '0*([0-9]{20})(?![0-9])', '$1') AS {{ names[1] }}
_metadata.row_index AS {{ names[2] }}
