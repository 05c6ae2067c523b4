"""KT threads, index.json, the CogOS registry and GSD's HANDOFF.json."""
