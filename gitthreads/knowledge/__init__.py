"""What a thread says, and which of it still stands. No I/O."""
