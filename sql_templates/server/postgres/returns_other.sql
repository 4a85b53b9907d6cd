{# In: a `function` and the type that it `returns` from now on. Out: a row if it exists and returns another. #}
SELECT 1 FROM pg_proc
WHERE oid = to_regprocedure({{ (function ~ "(anyelement)") | literal }}) AND prorettype <> to_regtype({{ returns | literal }})
