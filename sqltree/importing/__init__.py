"""Other libraries' tree models as sqltree's own. Each reader gives a `Foreign`, which `convert` takes."""
