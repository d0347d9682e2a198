"""Deciding which slot values a turn keeps, carries or drops."""
