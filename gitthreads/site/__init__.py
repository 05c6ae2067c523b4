"""The static pages that `browse` writes."""
