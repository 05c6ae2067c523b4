"""Finding what is known again."""
