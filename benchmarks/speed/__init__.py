"""Every speed, size and memory target. A section is a function from the models to rows of the table."""
