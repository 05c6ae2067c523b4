"""What stands above a thread's first section."""
