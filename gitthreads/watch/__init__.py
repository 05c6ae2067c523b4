"""Supervising the agents that own threads: cards, seats, heartbeats and the tick."""
