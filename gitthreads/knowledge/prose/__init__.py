"""Reading what people typed by hand, under headings of their own."""
