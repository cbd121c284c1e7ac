"""Makes the built-in resource pack from the tables in data/builtin."""
