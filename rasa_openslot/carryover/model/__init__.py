"""The learned keep, carry or drop decision."""
