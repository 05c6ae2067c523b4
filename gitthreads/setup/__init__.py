"""`init`, which prepares a clone, and `doctor`, which finds what is not working in it."""
