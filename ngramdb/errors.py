"""The errors that ngramdb raises on purpose. Each message names the cause and the way out."""


class NgramDBError(Exception):
    """Base of every expected failure."""


class UsageError(NgramDBError, ValueError):
    """An option is out of range, or conflicts with another or with the database's settings."""


class InputError(NgramDBError):
    """Text could not be found or read."""


class DatabaseError(NgramDBError):
    """The database is missing, foreign, damaged, busy, or cannot do what was asked."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise UsageError(message)


def require_range(option: str, value: int, low: int, high: int = 10**18) -> None:
    if not (hasattr(value, "__index__") and low <= value <= high):
        is_low = high == 10**18 and not (hasattr(value, "__index__") and value > high)
        allowed = f"of at least {low}" if is_low else f"from {low} to {high}"
        raise UsageError(f"{option} must be a whole number {allowed}, not {value!r}.")


def require_choice(option: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"{option} must be one of {', '.join(choices)}, not {value!r}.")
