"""What each review bot posts, and what that means for the current head."""
