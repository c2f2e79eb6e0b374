"""The errors that reach a user as one message, without a traceback."""


class UserError(Exception):
    """Bad input or usage, or a set-up that cannot be made. Exit status 2."""
