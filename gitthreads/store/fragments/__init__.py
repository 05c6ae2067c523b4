"""Fragments on disk and in commits. docs/fragments.md says what they are for."""
