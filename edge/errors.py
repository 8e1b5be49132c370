"""Errors that a user can act on. Each message is one line that names the cause."""


class Failure(Exception):
    """The job could not be done."""

    exit_code = 1


class BadInput(Failure):
    """A setting, a file or a model is wrong."""

    exit_code = 2
