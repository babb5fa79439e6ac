"""Checks that the Superset dashboard shows what SQL returns, before and after a user picks seeds."""
import os
import shutil
import sys

import psycopg2
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

PATIENCE_SECONDS = 60


def query(sql: str) -> float:
    with psycopg2.connect("") as connection, connection.cursor() as cursor:
        cursor.execute(sql)
        return float(cursor.fetchall()[0][0])


def open_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "window-size=1440,900",
                 "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)
    browser.implicitly_wait(PATIENCE_SECONDS)
    return browser


def expect_text(browser: webdriver.Chrome, selector: str, text: str) -> None:
    script = "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)"
    WebDriverWait(browser, PATIENCE_SECONDS).until(
        lambda _: text in browser.execute_script(script, selector), f"no {selector} shows {text}")


def expect_reach(browser: webdriver.Chrome, seeds: str) -> None:
    expect_text(browser, ".header-line", f"{query(f'SELECT max(spread) FROM imfs_select({seeds}, 8)'):,.1f}")
    browser.find_element(By.CSS_SELECTOR, ".echarts_timeseries_line canvas")


def pick_seeds(browser: webdriver.Chrome, seeds: list[str]) -> None:
    field = browser.find_element(By.CSS_SELECTOR, ".ant-select-selection-search-input")
    for seed in seeds:
        field.send_keys(seed + ",")
        expect_text(browser, ".ant-tag", seed)
    field.send_keys(Keys.ESCAPE)
    browser.find_element(By.CSS_SELECTOR, ".filter-apply-button:enabled").click()


def main(address: str, picture: str) -> None:
    with open_browser() as browser:
        try:
            browser.get(address + "/login/")
            browser.find_element(By.ID, "username").send_keys("admin")
            browser.find_element(By.ID, "password").send_keys(os.environ["SUPERSET_PASSWORD"], Keys.ENTER)
            browser.find_element(By.ID, "app")
            browser.get(address + "/superset/dashboard/influence/?standalone=1")
            for column in ("auc", "auc_content_blind"):
                expect_text(browser, ".header-line", f"{query(f'SELECT {column} FROM calt_info()'):.3f}")
            expect_text(browser, "td", f"{query('SELECT max(spread) FROM influence_seeds(10)'):,.1f}")
            expect_reach(browser, "ARRAY(SELECT node FROM influence_seeds(3))")
            pick_seeds(browser, ["2", "17"])
            expect_reach(browser, "ARRAY[2, 17]")
            browser.execute_async_script("setTimeout(arguments[0], 3000)")  # the curve's animation
        finally:
            browser.save_screenshot(picture)
    print("The dashboard shows what SQL returns.")


if __name__ == "__main__":
    main(*sys.argv[1:])
