"""Threads in, text out: resume, session start, the router and the handoff."""
