"""The one kind of error that users are meant to see."""


class InkwatchError(Exception):
    """A wrong call, file or set-up. The message says what is wrong, where, and what to do."""
