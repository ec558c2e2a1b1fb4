"""A simulated web shop, its conversion model, and a month in which things go wrong."""
