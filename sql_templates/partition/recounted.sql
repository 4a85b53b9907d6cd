{#- In: `rows`, a table of refit/routed.sql or refit/descend.sql. Out: what is summed of them. -#}
SELECT number, next, y, w FROM {{ rows }}
