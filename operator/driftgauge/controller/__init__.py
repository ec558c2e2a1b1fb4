"""The operator: it watches monitors, decides which runs are due, and starts their Jobs."""
