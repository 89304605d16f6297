import pytest


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("judgecal.judges.calls.caller.FIRST_WAIT", 0.001)
