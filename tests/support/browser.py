"""Real Chromium and Firefox, through WebDriver."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver import ChromeOptions, ChromeService, FirefoxOptions, FirefoxService
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

# Each browser's possible names, and its driver's.
PROGRAMS = {
    "chromium": (("chromium",), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
# A script's error, a file that did not load, and a load that the page's own policy blocked.
_REPORT_FAULTS = """() => {
  const report = (event) => console.error(event.type, event.message ?? event.blockedURI ?? "");
  addEventListener("error", report, true);
  addEventListener("securitypolicyviolation", report);
}"""


def find(name):
    """The paths of a browser and its driver, or None."""
    names, driver = PROGRAMS[name]
    paths = next(filter(None, map(shutil.which, names)), None), shutil.which(driver)
    return paths if all(paths) else None


class Browser:
    """`faults` has all that its pages wrote to the console."""

    def __init__(self, name, home):
        if name == "chromium":
            kind, service, options = webdriver.Chrome, ChromeService, ChromeOptions()
            options.add_argument("--disable-component-update")
            options.add_argument("--hide-scrollbars")
            if os.geteuid() == 0:
                options.add_argument("--no-sandbox")
        else:
            kind, service, options = webdriver.Firefox, FirefoxService, FirefoxOptions()
        options.add_argument("--headless")
        options.enable_bidi = True
        # With the driver's path given, Selenium downloads nothing.
        options.binary_location, driver = find(name)
        self.driver = kind(options, service(driver, env={**os.environ, "HOME": str(home)}))
        self.faults = []
        self.driver.script.add_console_message_handler(lambda said: self.faults.append(said.text))
        self.driver.script.pin(_REPORT_FAULTS)

    def resize(self, width, height=800):
        size, window = {"width": width, "height": height}, self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=window, viewport=size)

    def go(self, address):
        self.driver.get(address)

    def run(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait_for(self, expression):
        WebDriverWait(self.driver, 20, 0.02).until(lambda _: self.run(expression))

    def texts(self, selector):
        every = "[...document.querySelectorAll(arguments[0])]"
        return self.run(f"{every}.map((one) => one.innerText)", selector)

    def click(self, selector):
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
