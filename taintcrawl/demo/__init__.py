"""A small statistics site on loopback, for the demonstration."""
