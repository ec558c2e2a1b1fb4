"""A Job whose API server is away, or refuses it."""

from unittest.mock import Mock

import pytest

from driftgauge.api.run import FORBIDDEN_EXIT_STATUS
from driftgauge.controller.kube import ApiError
from driftgauge.errors import DriftgaugeError
from driftgauge.job import main

AWAY, FORBIDDEN = ApiError(0, "no answer"), ApiError(403, "forbidden")


def failure_after(monkeypatch, answers):
    monkeypatch.setattr(main, "time", Mock(monotonic=lambda: 0))
    monkeypatch.setattr(main, "log_as_json", Mock())
    monkeypatch.setattr(main, "load_configuration", Mock())
    monkeypatch.setattr(main, "Kube", lambda _: Mock(get=Mock(side_effect=answers)))
    with pytest.raises(DriftgaugeError) as raised:
        main.carry_out("ads", "cvr-1")
    return raised.value


def test_it_outlasts_a_restart_of_the_api_server(monkeypatch):
    restart = [AWAY] * 30 + [FORBIDDEN] * 10
    assert "no MonitorRun cvr-1" in str(failure_after(monkeypatch, [*restart, *restart, None]))


def test_a_refusal_that_lasts_has_its_own_exit_status(monkeypatch):
    assert failure_after(monkeypatch, FORBIDDEN).exit_status == FORBIDDEN_EXIT_STATUS
