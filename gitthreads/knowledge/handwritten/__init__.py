"""Reading constraints, next steps and the like from markdown that was typed by hand."""
