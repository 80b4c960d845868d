"""Tasks: the labels, markup, schema, rules and costs of an evaluation, read from TOML."""
