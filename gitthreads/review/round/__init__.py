"""One round of the loop: its plan, its replies and its receipts."""
