"""The merge driver: three versions of a file in, one out."""
