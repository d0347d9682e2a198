"""Thin adapters between Rasa and the models."""
