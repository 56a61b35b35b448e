"""A headless Chromium for the tests of pages, which name this module in `pytest_plugins`."""

import csv
import json
import os
import shutil
import sys

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait


class Page:
    """One page in the browser."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.url = driver, downloads, None

    def open(self, program, source):
        file = program.folder / "page.html"
        program("report", source, "-o", file)
        self.url = file.as_uri()
        self.driver.get(self.url)
        self.settle()
        return file

    def __call__(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def settle(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def wait(self, condition):
        WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def find(self, name):
        return self.driver.find_element(By.ID, name)

    def choose(self, name, text):
        Select(self.find(name)).select_by_visible_text(text)
        self.settle()

    def scrub(self, frame):
        self(f"byId('scrub').value = {frame}, byId('scrub').dispatchEvent(new Event('input'))")
        self.settle()

    def picture(self):
        self.settle()
        return self("byId('scene').toDataURL()")

    def control(self, title, path):
        return self.driver.find_element(By.XPATH, f"//figure[.//strong='{title}']{path}")

    def ensemble(self, program, config, *settings):
        """Runs the text of a sweep into the folder "study", and opens its page."""
        program("ensemble", program.write("study.toml", config), "-o", "study", "--quiet",
                "--threads", 1, *(f"--set={setting}" for setting in settings))
        self.open(program, "study")

    def curves(self, title, group="figures"):
        """The curves on show, as rows of x, y and error."""
        curves = self(self.figure(title, group) +
                      ".curves.map((c) => [c.label, c.x, c.y, c.error])")
        assert len({label for label, *_ in curves}) == len(curves)
        return {label: np.array([x, y, error or [0] * len(x)], dtype=float).T
                for label, x, y, error in curves}

    def figure(self, title, group="figures"):
        return f"report.{group}.find((figure) => figure.plot.title === {json.dumps(title)})"

    def cut_off(self):
        """The titles of the plots whose axes leave out a measured point."""
        return self("""[...report.figures, ...report.estimates ?? []].filter(
            ({curves, painter, axes}) => curves.some((curve) => curve.style !== 'theory' &&
                painter.stretches(curve).flat().some((k) => axes.y.shareOf(curve.y[k]) > 1 ||
                    (curve.style !== 'bars' && Math.abs(axes.x.shareOf(curve.x[k]) - 0.5) > 0.5))))
            .map(({plot}) => plot.title)""")

    def save(self, button):
        """The one new file that a click saves."""
        before = set(self.downloads.iterdir())

        def saved():
            return [file for file in set(self.downloads.iterdir()) - before
                    if file.suffix in (".png", ".csv") and file.stat().st_size > 0]

        button.click()
        self.wait(saved)
        [file] = saved()
        return file

    def saved_rows(self, title):
        """A plot's CSV, without its head."""
        file = self.save(self.control(title, "//button[.='CSV']"))
        return list(csv.reader(file.read_text(encoding="utf-8").splitlines()))[1:]

    def screen(self, width, ratio=1):
        """Until the end of the test."""
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": ratio, "mobile": width < 500})

    def expect_quiet(self):
        assert self.driver.get_log("browser") == []
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        urls = {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"
                and event["params"]["documentURL"] == self.url}
        assert {url for url in urls if not url.startswith(("data:", "blob:"))} == {self.url}


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if "conda-meta" in os.listdir(sys.prefix) and not shutil.which("chromedriver"):
        pytest.skip("the conda environment has no browser, and the PATH has no chromedriver")
    downloads = tmp_path_factory.mktemp("downloads")
    options = webdriver.ChromeOptions()
    for option in ("headless=new", "disable-gpu", "disable-dev-shm-usage",
                   "disable-background-networking", "window-size=1400,1000"):
        options.add_argument(f"--{option}")
    if os.geteuid() == 0:  # Chromium refuses to start its sandbox as root
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield Page(driver, downloads)
    driver.quit()


@pytest.fixture
def page(browser):
    yield browser
    browser.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.expect_quiet()
