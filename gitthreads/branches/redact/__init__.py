"""`redact`: taking text out of a thread, and keeping it out."""
