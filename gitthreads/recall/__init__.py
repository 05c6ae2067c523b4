"""Full-text search over threads."""
