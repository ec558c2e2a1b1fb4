"""Results made by hand, for testing what shows them."""

from datetime import UTC, datetime, timedelta

from driftgauge.api.result import Result, Window, measure

FIRST_DAY = datetime(2026, 3, 2, tzinfo=UTC)


def day(number, days=1):
    start = FIRST_DAY + timedelta(days=number)
    return Window(start=start, end=start + timedelta(days=days))


def finding(message, reason="DistributionShift", **labels):
    return {"reason": reason, "labels": labels, "message": message}


def result(check, window, *findings, **fields):
    fields.setdefault("status", "alert" if findings else "ok")
    return Result(monitor="cvr", check=check, window=window, findings=findings, **fields)


def by_feature(name, values, **labels):
    return [
        m for key, value in values.items() for m in measure({name: value}, feature=key, **labels)
    ]
