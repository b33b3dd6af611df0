"""Errors that the user can fix. The command line prints them as one line, without a traceback."""


class SentjaxError(Exception):
    """The base class of errors whose message states a remedy."""


class InputError(SentjaxError, ValueError):
    """A file, text or parameter value is invalid."""


class DivergenceError(SentjaxError, ArithmeticError):
    """Training produced NaN or infinite values."""
