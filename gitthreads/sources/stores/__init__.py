"""The stores beyond this checkout, and what each adds to it."""
