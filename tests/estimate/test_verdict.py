"""Each row of the verdict's table, by a case that only that row decides."""

import pytest

from bioinfo.estimate.model_check import ErrorPoint, Evidence, verdict


def errors(fnmr, twin_fnmr=0.2, standard_error=0.01):
    agreeing = ErrorPoint(0.1, 0.05, 0.05, 0.01)
    return {"errors": (agreeing, ErrorPoint(0.01, fnmr, twin_fnmr, standard_error))}


PASSING = Evidence(
    spread=1.05,
    spread_error=0.05,
    people=100,
    **errors(0.21),
)
CASES = {
    "agrees with the model": ({}, True, "predicts"),
    "uneven spread": ({"spread": 2.1}, False, "stray"),
    "spread too mild to matter": ({"spread": 1.9}, True, "predicts"),
    "spread that luck explains": ({"spread": 2.1, "spread_error": 0.3}, True, "predicts"),
    "more errors than the twins": (errors(0.3), False, "more often"),
    "fewer errors than the twins": (errors(0.13), False, "less often"),
    "errors that luck explains": (errors(0.3, standard_error=0.03), True, "predicts"),
    "errors too near to matter": (errors(0.23, standard_error=0.001), True, "predicts"),
    "errors where twins have none": (errors(0.05, 0), False, "more often"),
    "above the model's interval": ({"floor_is_above": True}, False, "more bits"),
    "nineteen people": ({"people": 19}, None, "fewer than 20"),
    "twenty people": ({"people": 20}, True, "predicts"),
    "no errors": ({"errors": ()}, None, "no errors"),
    "a lower bound": ({"is_projection": True}, None, "projection"),
    "a failure needs no power": ({"people": 10, "errors": (), "spread": 3}, False, "stray"),
}


@pytest.mark.parametrize(("changes", "fits", "reason"), CASES.values(), ids=CASES)
def test_the_verdict(changes, fits, reason):
    result = verdict(PASSING._replace(**changes))
    assert result.fits is fits
    assert reason in result.reason
