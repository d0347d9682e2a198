"""Reading entities as numbers, money, dates, times and durations.

Each kind has a grammar that must account for every word, and gives None otherwise. Other languages
are glossed into English first. Only `options` is imported by a bot that has no `values`.
"""
