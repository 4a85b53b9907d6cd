{#- split/means.sql for many classes. -#}
SELECT node, f, coalesce(CAST(v AS INTEGER), -1) AS code, variant, is_first, is_exhaustive,
  sum(CASE WHEN y = variant THEN w ELSE 0 END) / sum(w) AS mean
FROM cells JOIN {{ orders }} USING (node)
{{ "WHERE v IS NOT NULL" if skips_missing }}
GROUP BY node, f, v, variant, is_first, is_exhaustive
