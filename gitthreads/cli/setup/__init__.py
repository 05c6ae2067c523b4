"""The commands that set up a repository, an agent or a shell."""
