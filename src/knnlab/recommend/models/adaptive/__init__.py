"""Neighbour models whose weights are one small learned function of facts about each pair."""
