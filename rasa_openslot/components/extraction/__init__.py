"""What the extractor reads from Rasa, and what it writes back."""
