"""From tracked people to their labels."""
