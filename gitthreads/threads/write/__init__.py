"""Everything that changes a thread's file."""
