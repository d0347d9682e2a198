"""The key model, and what the resolver makes of its scores."""
