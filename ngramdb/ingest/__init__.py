"""Documents to token ids to partitions to counts, and the operations that are built on that."""
