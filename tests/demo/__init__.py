"""The demo bot, through Rasa's own commands."""
