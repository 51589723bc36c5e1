"""The file: its schema, connections, reads and writes. All SQL is here."""
