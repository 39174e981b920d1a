"""How quickly the HTML report of a large profile opens and answers, in headless Chromium."""

# mypy: allow-untyped-calls

import os
import shutil

from harness import Bench, print_table
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from wide import wide_program

ROUNDS = 3
HELPERS = """
const buttons = () => [...document.querySelectorAll("button")];
const press = (label) => buttons().find((button) => button.textContent === label).click();
const key = (key) => document.querySelector("canvas").dispatchEvent(new KeyboardEvent("keydown", { key }));
"""
ACTIONS = {
    "Zoom": 'key("Enter")',
    "Search": 'Object.assign(document.querySelector("input"), { value: "a1" }).oninput()',
    "Turn bottom-up": 'press("Bottom-up")',
    "Show the table": 'press("Functions")',
}
WHEN_OPEN = """
const poll = () => (document.querySelector("canvas") ? arguments[0](performance.now()) : setTimeout(poll, 5));
poll();
"""


def milliseconds(browser: webdriver.Chrome, address: str) -> dict[str, float]:
    browser.get(address)
    times = {"Open": browser.execute_async_script(WHEN_OPEN)}
    browser.execute_script(f'{HELPERS} key("ArrowDown"); key("ArrowDown")')
    for name, action in ACTIONS.items():
        timed = f"const start = performance.now(); {action}; return performance.now() - start"
        times[name] = browser.execute_script(HELPERS + timed)
    return times


def run(bench: Bench) -> None:
    shutil.rmtree(bench.scratch / "page.data", ignore_errors=True)
    (bench.scratch / "page.c").write_text(wide_program(16))
    program = bench.compile("page", "-O0", "-finstrument-functions", "page.c")
    bench.run(bench.limbtrace, "record", "-o", "page.data", program)
    bench.run(bench.limbtrace, "export", "-o", "page.html", "page.data")
    page = bench.scratch / "page.html"
    options = webdriver.ChromeOptions()
    for flag in ["headless", "disable-background-networking", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service("chromedriver"), options=options) as browser:
        rounds = [milliseconds(browser, page.as_uri()) for _ in range(ROUNDS)]
    rows = [[name, round(min(times[name] for times in rounds))] for name in rounds[0]]
    print_table(f"A report of 131,071 contexts in {page.stat().st_size // 1000} kB", ["Action", "ms"], rows)
