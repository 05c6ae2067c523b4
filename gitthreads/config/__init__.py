"""Every setting: git config, agents.toml, environment variables and the user's folders."""
