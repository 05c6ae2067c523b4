"""What can be done with threads: find one by name, list them, and write to them."""
