"""After an edit, what still matches keeps its counts, and what changed is never taken for cold."""

import random
import re

import pytest
from pgo.project import Project, apply, machine_code, states
from support import limbtrace

HOT_SIDE = "result += common_case(value) * 3;"
COLD_SIDE = "result -= rare_case(value) / 7;"
LATER_BRANCH = "result += common_case(result);"
LOOP_BODY = "value = common_case(value) * 5;"


@pytest.mark.parametrize(
    ("file", "old", "new", "function"),
    [
        ("machine.h", "RARE_PERIOD 1000", "RARE_PERIOD 3", "interpret"),
        ("machine.h", "SMALL_LIMIT = 900", "SMALL_LIMIT = 9", "classify"),
        ("machine.h", "mixing_rounds = 6", "mixing_rounds = 7", "mix"),
        ("machine.c", "value < 100000000", "value < 10", "classify"),
        ("machine.c", "value < 100000000", "value >= 100000000", "classify"),
    ],
    ids=["macro", "enumerator", "const", "literal", "condition"],
)
def test_an_edit_marks_only_its_function_as_changed(profile, file, old, new, function):
    report = Project("project").edit(file, old, new).status(profile)
    assert states(report) == {function: "changed"}
    assert 85 < report["fit_percent"] < 100


def test_small_edits_to_hot_functions_keep_95_percent(profile):
    project = Project("project")
    project.edit(
        "machine.c", "state += classify(i);", "if (sink == 12345)\n return 0;\n state += classify(i);"
    )
    project.edit("machine.c", "    common_case(value);\n", "    common_case(value + 1);\n")
    project.edit("machine.c", "common_case(value) * 3", "common_case(value) * 4")
    report = project.status(profile)
    assert states(report) == {"interpret": "changed", "mix": "changed", "classify": "changed"}
    assert report["fit_percent"] >= 95


def test_an_inverted_condition_gets_even_odds_and_other_branches_keep_theirs(profile):
    project = Project("project").edit("machine.c", "value < 100000000", "value >= 100000000")
    counts = project.counts_seen_by_gcc(profile, "classify")
    assert counts[HOT_SIDE] == pytest.approx(3125, abs=2)
    assert counts[COLD_SIDE] == pytest.approx(3125, abs=2)
    assert counts[LATER_BRANCH] == pytest.approx(5650, abs=2)


def test_sides_that_change_places_get_even_odds(profile):
    project = Project("project").edit("machine.c", HOT_SIDE, "@").edit("machine.c", COLD_SIDE, HOT_SIDE)
    counts = project.edit("machine.c", "@", COLD_SIDE).counts_seen_by_gcc(profile, "classify")
    assert counts[HOT_SIDE] == counts[COLD_SIDE] == pytest.approx(3125, abs=2)


def test_an_edit_beside_a_branch_keeps_its_odds_exactly(profile):
    project = Project("project").edit("machine.c", "common_case(value % 1000)", "common_case(value % 1001)")
    counts = project.counts_seen_by_gcc(profile, "classify")
    assert (counts[HOT_SIDE], counts[COLD_SIDE]) == (6250, 0)


def test_a_loop_with_a_changed_bound_keeps_its_turns(profile):
    project = Project("project").edit("machine.c", "i < mixing_rounds", "i <= mixing_rounds")
    assert project.counts_seen_by_gcc(profile, "mix")[LOOP_BODY] == pytest.approx(12000, rel=0.05)


def test_a_new_exit_does_not_drain_a_hot_loop_and_a_new_case_is_not_cold(profile):
    project = Project("project")
    project.edit("machine.c", "        case 1:", "        case 7:\n state += mix(i);\n break;\n case 1:")
    project.edit(
        "machine.c", "        state %= modulus;", " if (sink == 12345)\n return 0;\n state %= modulus;"
    )
    counts = project.counts_seen_by_gcc(profile, "interpret")
    assert counts["state += classify(i);"] == pytest.approx(6250, rel=0.1)
    assert counts["state += mix(i);"] > 100


def test_a_rewritten_function_is_left_to_gccs_guesses(profile):
    project = Project("project")
    text = (project.directory / "machine.c").read_text()
    body = re.search(r"unsigned classify\(unsigned value\)\n{.*?\n}", text, re.S)[0]
    project.edit(
        "machine.c",
        body,
        "unsigned classify(unsigned n)\n{\n while (n % 5)\n n = never_called(n);\n return n;\n}",
    )
    assert states(project.status(profile)) == {"classify": "dropped"}
    assert project.counts_seen_by_gcc(profile, "classify") == {}
    sections = machine_code(project.directory / "machine.o").split("Disassembly of section ")
    assert [section.split(":")[0] for section in sections if "<classify>:" in section] in (
        [".text"],
        [".text.hot"],
    )


def test_a_changed_type_that_alters_the_value_sites_is_safe(profile):
    """Integer division has a value profile and floating-point division has none, under the same tokens."""
    floating = Project("floating").edit("machine.h", "typedef unsigned quantity", "typedef double quantity")
    floating.compile(*apply(profile))
    Project("integer").compile(*apply(floating.train().save()))


def test_status_names_what_went_stale_and_fails_below_a_threshold(profile):
    project = Project("project").edit("machine.h", "RARE_PERIOD 1000", "RARE_PERIOD 3")
    project.edit("machine.c", "square", "squared")
    percent = project.status(profile)["fit_percent"]

    passed = limbtrace("pgo", "status", "--fail-below", "50", profile, project.directory)
    failed = limbtrace("pgo", "status", "--fail-below", "99.9%", profile, project.directory, status=3)

    assert passed.stdout == failed.stdout
    assert passed.stdout.startswith(f"{int(percent * 10) / 10}% of the profile's weight still applies.\n")
    assert re.search(r"changed +interpret\n.*gone +square\n", passed.stdout)
    assert "below 99.9%" in failed.stderr and passed.stderr == ""


STATEMENTS = [
    "sink += 3;",
    "if (sink == 77) return 5;",
    "if (sink & 1) rare_case(1); else common_case(2);",
    "for (unsigned k = 0; k < sink % 3; k++) rare_case(k);",
    "while (sink == 99) if (common_case(4)) break;",
]


@pytest.mark.parametrize("seed", range(3))
def test_gcc_finds_the_counts_consistent_after_random_edits(profile, seed):
    chance = random.Random(seed)
    project = Project("project")
    lines = (project.directory / "machine.c").read_text().splitlines()
    start, end = lines.index("    unsigned state = 1;"), lines.index("unsigned copy_some(size_t bytes)")
    places = [
        at for at in range(start, end) if re.match(r" {4}.*;$", lines[at]) and "else" not in lines[at + 1]
    ]
    for place in chance.sample(places, 5):
        lines[place] += "\n" + chance.choice(STATEMENTS)
    (project.directory / "machine.c").write_text("\n".join(lines))

    flags = ["-Wno-misleading-indentation", "-Wno-implicit-fallthrough", "-fdump-ipa-profile-all=seen.txt"]
    project.compile(*apply(profile), flags=flags, only="machine.c")

    dump = (project.directory / "seen.txt").read_text()
    for function in "interpret", "classify", "mix":
        reading = re.search(rf";; Function {function} .*?Profile feedback for function ([^\n]*)", dump, re.S)
        assert reading[1].strip() == "is available"
        assert not re.search("nconsistent|Negative", reading[0])
