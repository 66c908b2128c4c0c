"""A stand-in, with the names that the adapter relies on."""
