"""Which rules bind, and whether some work breaks them."""
