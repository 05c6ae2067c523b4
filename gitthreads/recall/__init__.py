"""Finding threads: by every word (search), or by what a question is about (recall)."""
