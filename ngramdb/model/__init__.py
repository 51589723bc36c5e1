"""The language model: smoothing, prediction, completion, scoring, generation and export. No SQL."""
