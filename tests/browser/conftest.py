"""One headless Chromium for all tests, driven with real clicks and keys."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

ROOT = Path(__file__).parents[2]
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
]


class Page:
    """Its methods see only what a reader does: nothing in a hidden view."""

    def __init__(self, browser: webdriver.Chrome, folder: Path) -> None:
        self.browser = browser
        self.folder = folder
        self.resize(1300)

    def coppice(self, *arguments: str | Path) -> str:
        command = [ROOT / "build/release/bin/coppice", *arguments]
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def open(self, *command: str | Path) -> None:
        page = self.folder / f"{len(os.listdir(self.folder))}.html"
        page.write_text(self.coppice(*command, "--html"))
        self.browser.get(page.as_uri())

    def resize(self, width: int, scheme: str = "light") -> None:
        screen = {"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)

    def ask(self, expression: str, *arguments: Any) -> Any:
        """Its value once the page has answered the last event. `all` finds what is shown."""
        script = f"""
            const all = (selector) =>
              [...document.querySelectorAll(selector)].filter((each) => !each.closest("[hidden]"));
            return new Promise((done) => setTimeout(done)).then(() => {expression});"""
        return self.browser.execute_script(script, *arguments)

    def texts(self, selector: str) -> list[str]:
        return self.ask("all(arguments[0]).map((e) => e.innerText ?? e.textContent)", selector)

    def text(self, selector: str = "main") -> str:
        return "\n".join(self.texts(selector))

    def find(self, selector: str, text: str = "") -> WebElement:
        """The first whose text starts so."""
        found = "all(arguments[0]).find((each) => each.textContent.trim().startsWith(arguments[1]))"
        element = self.ask(found, selector, text)
        assert element, f"no {selector} starts with {text!r}"
        return element

    def click(self, selector: str, text: str = "") -> None:
        self.find(selector, text).click()

    def view(self, title: str) -> None:
        self.click("header a", title)

    def click_box(self, name: str) -> None:
        self.find(".box .name", name).find_element(By.XPATH, "..").click()

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.browser, duration=0).send_keys(*keys).perform()


@pytest.fixture(scope="session")
def browser() -> Iterator[webdriver.Chrome]:
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert chromium and driver, "./dev test-python installs Chromium and its driver"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def page(browser: webdriver.Chrome, tmp_path: Path) -> Iterator[Page]:
    yield Page(browser, tmp_path)
    assert browser.get_log("browser") == []
