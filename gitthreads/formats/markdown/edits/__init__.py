"""Splicing changes into a markdown thread."""
