"""The YAML inside front matter."""
