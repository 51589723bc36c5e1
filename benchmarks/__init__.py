"""ngramdb beside its peers, on any corpus: `speed`, `agreement` and `accuracy`. See README.md here."""
