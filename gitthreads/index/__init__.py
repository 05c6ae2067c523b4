"""The one database. It is derived from the sources, so deleting it loses nothing."""
