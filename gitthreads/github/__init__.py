"""The only code that runs `gh`, so the user's own login and hosts apply. Not public API."""
