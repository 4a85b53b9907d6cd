{#- In: the training `data`. Out: a relation of the rows of the class `label`, in one of `n_buckets`. -#}
{% from "folds/hashes.sql" import row_hash %}
(SELECT * FROM {{ data.relation }} WHERE y = {{ label | literal }} AND {{ row_hash(data) }} % {{ n_buckets }} = 0)
