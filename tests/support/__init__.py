"""Real servers on loopback, and a scene whose truth is known."""
