"""The engine of the neighbour models: finding neighbours, and scoring with them."""
