"""Text that brings threads back to a reader (resume, surface, handoff), and the router."""
