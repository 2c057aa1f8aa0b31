"""The one kind of error that is the user's to mend. Anything else raised is a referee bug."""


class UserError(Exception):
    """Bad usage, bad input or a machine that cannot do the job. The text names the cause."""


def sole_error(error: BaseException) -> BaseException:
    """The first error inside the groups that trio's nurseries wrap around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
