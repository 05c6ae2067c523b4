"""The files that hold threads: finding, reading and safely replacing them."""
