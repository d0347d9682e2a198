"""The error that users see."""


class OpenSlotError(Exception):
    """A problem that the user can mend. The message gives the cause and the cure."""
