"""The search for inputs that give a wanted output."""
