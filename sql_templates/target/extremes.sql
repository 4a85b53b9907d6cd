{#- In: the training `relation`. Out: its greatest weight, and the ends of a regression target. -#}
SELECT {{ "max(w)" if weighted else "1e0" }} AS weight, {{ "0e0" if by_class else "min(y)" }} AS low, {{ "0e0" if by_class else "max(y)" }} AS high
FROM {{ relation }}
