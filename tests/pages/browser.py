"""Headless Chromium, with the few actions and questions that the tests of the pages need."""
import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--disable-smooth-scrolling"]

# Runs before each page's own script. A handler on the window hears a key last, so it sees whether it was cancelled.
WATCH_KEYS = """
    window.cancelledKeys = [];
    window.addEventListener("keydown", (event) => event.defaultPrevented && cancelledKeys.push(event.key));
"""


def installed(program: str) -> str:
    path = shutil.which(program)
    assert path, f"{program} is not on the PATH: run scripts/setup"
    return path


class Browser:
    def __init__(self) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = installed("chromium")
        # Chromium refuses to start its sandbox as root.
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(installed("chromedriver")), options=options)
        self.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH_KEYS})

    def set_screen(self, width: int = 1280, scheme: str = "light") -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": 720, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def open(self, page: Path, address: str = "") -> None:
        self.driver.get("about:blank")  # Otherwise a change of address alone would not load the page afresh.
        self.driver.get(page.as_uri() + address)

    def ask(self, expression: str, *arguments: object) -> Any:
        return self.driver.execute_script(f"return {expression}", *arguments)

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def shown(self, selector: str, value: str = "it.textContent.trim()") -> list[Any]:
        """The value of a JavaScript expression for each element `it` that matches and is displayed."""
        return list(self.ask("[...document.querySelectorAll(arguments[0])]"
                             f".filter((it) => it.getClientRects().length).map((it) => {value})", selector))

    def click(self, target: str | WebElement) -> None:
        """Clicks with the mouse on whatever lies at the middle of the element."""
        element = self.find(target) if isinstance(target, str) else target
        self.ask("arguments[0].scrollIntoView({block: 'nearest', inline: 'nearest'})", element)
        ActionChains(self.driver, duration=0).move_to_element(element).click().perform()

    def press(self, keys: str, holding: str = "") -> None:
        actions = ActionChains(self.driver, duration=0)
        (actions.key_down(holding).send_keys(keys).key_up(holding) if holding else actions.send_keys(keys)).perform()

    def address(self) -> str:
        return str(self.ask("location.hash"))

    def complaints(self) -> list[str]:
        """The console's messages since the last call, and the keys that the page has cancelled."""
        return [entry["message"] for entry in self.driver.get_log("browser")] + self.ask("window.cancelledKeys ?? []")
