"""Trains the dialogue encoder that the package ships."""
