"""Preparing a repository: folders, ignore rules and the merge driver."""
