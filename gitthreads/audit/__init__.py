"""What may no longer be true, one module for each kind of item, and what was of use."""
