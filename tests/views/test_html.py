"""The HTML report and the SVG flame graph in headless Chromium, with real clicks and keys."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import INSTRUMENT, Report, build, limbtrace, need
from support.synthetic import HOSTILE_NAMES, MS, Cost, hostile_profile, random_tree, synthesize

webdriver = pytest.importorskip("selenium.webdriver")
from selenium.webdriver.chrome.service import Service  # noqa: E402
from selenium.webdriver.common.keys import Keys  # noqa: E402
from selenium.webdriver.support.wait import WebDriverWait  # noqa: E402

ROW_PIXELS = 20
TREE = {
    "main": 10 * MS,
    "main;big": 10 * MS,
    "main;big;leaf": Cost(50 * MS, calls=5, error_ns=2 * MS, limbs=16),
    "main;small": 10 * MS,
    "main;small;leaf": Cost(20 * MS, calls=40, limbs=4),
}


@pytest.fixture(scope="session")
def browser():
    need("chromium", "chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic disable-background-networking disable-component-update"
    for flag in [*flags.split(), "window-size=1400,1000", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.set_network_conditions(offline=True, latency=0, throughput=0)
        yield driver


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, profile, *options):
        limbtrace("export", "-o", "report.html", *options, profile)
        self.browser.get(Path("report.html").resolve().as_uri())
        WebDriverWait(self.browser, 60, poll_frequency=0.02).until(lambda _: self.all("canvas"))

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)"
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def rows(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .map((row) => [...row.cells].map((cell) => cell.textContent))"""
        return self.browser.execute_script(script, f"{selector} tbody tr")

    def press(self, label, within="body"):
        self.all(within)[0].find_element("xpath", f".//button[.='{label}']").click()

    def keys(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def click_box(self, row, share):
        """Click the canvas at a share of its width, and return the status line."""
        canvas = self.all("canvas")[0]
        x, y = (share - 0.5) * canvas.size["width"], (row + 0.5) * ROW_PIXELS - canvas.size["height"] / 2
        webdriver.ActionChains(self.browser, duration=0).move_to_element_with_offset(
            canvas, x, y
        ).click().perform()
        return self.text(".status")

    def pixel(self, row, share):
        script = """const canvas = document.querySelector("canvas"), [share, y] = arguments;
            return [...canvas.getContext("2d").getImageData(share * canvas.width, y, 1, 1).data]"""
        return self.browser.execute_script(script, share, row * ROW_PIXELS + 3)


@pytest.fixture
def page(browser):
    """The console must stay empty: it would hold any script error, and any attempt to fetch something."""
    yield Page(browser)
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_flame_graph_zooms_and_turns_over_by_mouse(page):
    page.open(synthesize("p", TREE))
    assert page.click_box(3, 0.25) == "leaf · 50 ms ± 2 ms · 50.0% · self 50 ms · 5 calls"
    assert page.click_box(2, 0.8).startswith("big · 60 ms")
    page.press("Reset zoom")
    assert page.click_box(2, 0.8).startswith("small · 30 ms")
    assert page.text("h2") == "small"
    page.press("Bottom-up")
    assert page.click_box(1, 0.1) == "leaf · 70 ms · 70.0%"
    assert page.click_box(2, 0.9) == "small · 20 ms · 20.0%"


def test_everything_works_by_keyboard(page):
    page.open(synthesize("p", TREE))
    page.keys(Keys.DOWN, Keys.DOWN, Keys.RIGHT)
    assert page.text("h2") == "small"
    page.keys(Keys.ENTER)
    assert page.pixel(2, 0.95)[3] == 255
    page.keys(Keys.ESCAPE)
    assert page.pixel(2, 0.95)[3] == 0
    page.keys("b", Keys.DOWN)
    assert page.text(".status") == "leaf · 70 ms · 70.0%"
    page.keys("2", "/", "bi", Keys.ENTER)
    assert ([row[0] for row in page.rows("main")], page.text("h2")) == (["big"], "big")


def test_search_marks_frames_and_counts_nested_matches_once(page):
    page.open(synthesize("p", TREE))
    page.all("input")[0].send_keys("L")
    assert page.text("#found") == "2 functions, 80.0%"
    assert page.pixel(3, 0.3) == page.pixel(2, 0.8) != page.pixel(2, 0.3)


def test_table_sorts_and_leads_to_callers_callees_and_charts(page):
    page.open(synthesize("p", TREE))
    page.press("Functions")
    assert page.rows("main")[0][:6] == ["leaf", "70 ms · 70.0%", "70 ms · 70.0%", "± 2 ms", "0 ns", "45"]
    page.press("Total", "main")
    assert [row[0] for row in page.rows("main")] == ["main", "leaf", "big", "small"]
    page.press("Total", "main")
    assert page.rows("main")[0][0] == "small"
    page.press("big", "main")
    assert [row[:3] for row in page.rows("#callees")] == [["leaf", "50 ms", "5"]]
    page.press("leaf", "#callees")
    assert [row[:3] for row in page.rows("#callers")] == [["big", "50 ms", "5"], ["small", "20 ms", "40"]]
    assert [title.split(" of ")[0] for title in page.texts("#durations rect")] == ["40 calls", "5 calls"]
    assert sorted(page.texts("#sizes circle")) == [
        "16 limbs: 5 calls, 10 ms each",
        "4 limbs: 40 calls, 500 µs each",
    ]


def test_histogram_adds_up_contexts_with_nearly_equal_durations(page):
    page.open(synthesize("p", {"leaf": Cost(7 * 1040, 7), "main": 1, "main;leaf": Cost(5 * 1100, 5)}))
    assert page.texts("#durations rect") == ["12 calls of about 1.15 µs"]


def test_recording_shows_source_threads_and_timeline(page, recorded):
    profile = recorded("--timeline")
    page.open(profile)
    page.press("Functions")
    calls = page.texts("main th").index("Calls")
    assert {row[0]: int(row[calls]) for row in page.rows("main")} == Report(profile).calls
    page.press("light", "main")
    source = page.rows("#source")
    assert (source[0][-1], source[-1][-1], len(source)) == ("static NOINLINE void light(void)", "}", 5)
    assert source[3][1] == "200" and "a hundred times" in source[3][-1]
    page.press("Threads")
    assert sorted(row[-2] for row in page.rows("main")) == ["102", "114"]


def test_timeline_zooms_and_selects(page):
    page.open(synthesize("p", {"main": 100 * MS, "main;first": 40 * MS}, timeline=True))
    page.press("Timeline")
    assert page.text("main .note") == "the timeline holds 2 calls"
    assert (page.click_box(2, 0.3), page.text("h2")) == ("first · 40 ms · at 0 ns", "first")
    assert page.pixel(2, 0.7)[3] == 0
    page.keys("+", Keys.LEFT, Keys.LEFT)
    assert page.pixel(2, 0.7)[3] == 255


def test_count_mode_says_what_it_did_not_measure(page, recorded):
    page.open(recorded("--mode", "count"), "--no-source")
    assert page.text(".status") == "all · 216 calls · 100.0%"
    assert "(count mode) did not measure" in page.text("#durations")
    assert "left out" in page.text("#source")
    page.press("Timeline")
    assert "record --timeline" in page.text("main")


def test_sample_mode_shows_time_by_line_and_says_that_it_counted_no_calls(page, recorded):
    page.open(recorded("--mode", "sample", "--rate=5000"))
    page.keys("/", "spin", Keys.ENTER)
    assert "not measuredcalls" in page.texts("header dl div")
    assert any(row[0] for row in page.rows("#source") if re.search(r"steps--|sink\+\+", row[-1]))


def test_source_saved_on_windows_reads_the_same_and_a_later_edit_is_flagged(page):
    text = "int main(void)\n{\n    return 0; /* </td><b> */\n}\n"
    limbtrace("record", "--", build(text, *INSTRUMENT))
    Path("program.c").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    os.utime("program.c", (2**32, 2**32))
    page.open("limbtrace.data")
    assert page.texts("#source .code") == text.splitlines()
    assert "changed since the recording" in page.text("#source .note")


def test_theme_follows_the_system_and_the_button(page):
    def brightness():
        return sum(page.pixel(1, 0.5)[:3]), page.all("body")[0].value_of_css_property("background-color")

    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    page.open(synthesize("p", TREE))
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    dark_frame, dark_page = brightness()
    page.press("Light / dark")
    light_frame, light_page = brightness()
    assert dark_frame < light_frame and dark_page != light_page == "rgba(255, 255, 255, 1)"


def test_hostile_names_stay_text(page):
    page.open(hostile_profile())
    page.press("Functions")
    assert set(HOSTILE_NAMES[:4]) <= {row[0] for row in page.rows("main")}
    for link in page.all("main .link"):
        link.click()
    page.press("Threads")
    page.press("Timeline")
    assert page.browser.title.endswith("limbtrace") and not page.all("img") and len(page.all("script")) == 2


def test_large_profile_puts_only_a_page_of_rows_in_the_document(page):
    page.open(synthesize("p", random_tree(3, 3000, functions=1000)))
    page.press("Bottom-up")
    page.press("Functions")
    assert len(page.rows("main")) == 100 and len(page.all("td")) < 3000
    page.all("main .table > button")[0].click()
    assert len(page.rows("main")) == 200


def test_svg_flame_graph_zooms_and_searches(page):
    limbtrace("export", "-o", "flame.svg", synthesize("p", TREE))
    page.browser.get(Path("flame.svg").resolve().as_uri())
    page.all(".frame rect")[2].click()
    assert page.texts(".frame:not(.outside) text") == ["main", "small", "leaf"]
    page.all(".action")[1].click()
    page.browser.switch_to.alert.send_keys("LEA")
    page.browser.switch_to.alert.accept()
    assert page.texts(".match text") == ["leaf", "leaf"]
