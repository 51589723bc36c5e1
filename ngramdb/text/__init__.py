"""Files to passages to sentences to tokens, and back to text. Nothing here knows of a database."""
