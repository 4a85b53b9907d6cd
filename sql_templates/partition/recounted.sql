{#- In: `rows`, a table of score/routed.sql or score/descend.sql. Out: what is summed of them. -#}
SELECT number, next, y, w FROM {{ rows }}
