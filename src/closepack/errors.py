"""The one error that users see without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A mistake in what the user gave. The message names the cause and, where there is one, the fix."""


@contextmanager
def blamed_on(origin: object) -> Iterator[None]:
    """Start the message of any InputError with where it arose, such as a file, unless it does already."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{origin}: {str(error).removeprefix(f'{origin}: ')}") from None
