"""Statistics and ranking."""
