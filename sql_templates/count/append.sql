{#- In: the cells in `source`. Out: a statement that adds them to the table `histogram`. -#}
INSERT INTO temp.{{ histogram }} SELECT * FROM {{ source }}
