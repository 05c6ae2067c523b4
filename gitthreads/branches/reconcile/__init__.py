"""`reconcile`: finishing a merge that git left conflicted."""
