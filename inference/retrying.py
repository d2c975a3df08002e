"""Drawing a batch again and again, until each of its pictures passes."""

from collections.abc import Callable, Iterable, Sequence


def retried[Try, Result](
    places: Iterable[int], tries: Iterable[Try], draw: Callable[[list[int], Try], Sequence[Result | None]]
) -> dict[int, Result]:
    """Collect each place's first result.

    `draw` gets the places that are left, and gives None for a failure.
    """
    pending, done = list(places), dict[int, Result]()
    for attempt in tries:
        if not pending:
            break
        done |= {place: one for place, one in zip(pending, draw(pending, attempt), strict=True) if one}
        pending = [place for place in pending if place not in done]
    return done
