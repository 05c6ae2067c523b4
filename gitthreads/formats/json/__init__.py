"""KT threads, index.json and the CogOS registry."""
