{#- In: a stored `histogram`. Out: its cells. -#}
SELECT * FROM {{ histogram }}
