"""One round of the loop: its plan, ledger commits and replies, and the record of them."""
