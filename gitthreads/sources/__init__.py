"""The places that the index is filled from. Each module is an `index.source.Source`."""
