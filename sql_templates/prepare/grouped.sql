{#- In: the training `relation` and, with `by`, the table `groups` (g, fit, ...). Out: both together. -#}
SELECT * FROM {{ relation }}{{ " LEFT JOIN " ~ groups ~ " USING (g)" if groups }}
