"""What happens in the demo's month."""

from dataclasses import dataclass
from datetime import date, timedelta

MONTH_DAYS = 30


def date_of(day: int, end: date) -> date:
    """Return the date of a day, counted from the first of the month that ends as `end` begins."""
    return end - timedelta(days=MONTH_DAYS - day)


@dataclass(frozen=True)
class Episode:
    """Something planted in the month."""

    name: str
    days: range
    """Counted from the month's first day."""
    what: str
    culprit: str | None
    """The feature or KPI that should lead the alert; None where nothing should alert."""

    def dates(self, end: date) -> list[date]:
        return [date_of(day, end) for day in self.days]


UNIT_BUG = Episode("unit bug", range(5, 7), "an upstream job sends price in cents", "price")
DEAD_FEATURE = Episode(
    "dead feature", range(12, 15), "a cache fails and past_orders is always 0", "past_orders"
)
SALE = Episode(
    "declared sale", range(19, 22), "a declared sale doubles the traffic (no alert due)", None
)
BROKEN_CHECKOUT = Episode(
    "drop in conversions", range(27, 30), "a broken checkout loses 40% of the conversions", "cvr"
)
EPISODES = (UNIT_BUG, DEAD_FEATURE, SALE, BROKEN_CHECKOUT)
