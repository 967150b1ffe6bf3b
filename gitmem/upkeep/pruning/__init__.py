"""What the store would be better without."""
