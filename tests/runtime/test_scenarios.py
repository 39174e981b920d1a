"""Each scenario behaves as it does untraced, and gets the profile that its header states."""

import pytest
from support import record, run
from support.scenario import SCENARIOS

OTHER_SETTINGS = [
    {"LIMBTRACE_MODE": "count"},
    {"LIMBTRACE_MODE": "adaptive"},
    {"LIMBTRACE_CLOCK": "monotonic"},
]


@pytest.mark.parametrize("level", ["-O2", "-O0"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_scenario(scenario, compiler, level):
    program = scenario.build(level, "-g", "-finstrument-functions", compiler=compiler)
    untraced = run(program, status=scenario.status, timeout=60)
    for settings in [{}, *(OTHER_SETTINGS if (compiler, level) == ("gcc", "-O2") else [])]:
        report = record(program, status=scenario.status, env=settings, timeout=60)
        assert report.run.stdout == untraced.stdout
        assert report.json["lost_calls"] == 0
        scenario.check(report)
