"""Fragments on disk and in commits. docs/teams.md says what they are for."""
