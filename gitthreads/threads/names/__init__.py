"""Thread ids: finding the one that a name means, and choosing a new one."""
