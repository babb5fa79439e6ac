"""Checks that the Superset dashboard shows what SQL returns, before and after a user picks seeds and a post."""
import os
import shutil
import sys
from typing import Any

import psycopg2
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.ui import WebDriverWait

PATIENCE_SECONDS = 60
# The ids of data.sql. The odd one names both a user and a post.
SEEDS = ["o'brien", 'dj "ace"', "100% rye", "corp\\ann"]
POST = 'it\'s "50%" \\o/'
ODD_ID = "<b>%%s</b> :x {{ 1 }} \\'\\"


def query(sql: str, *values: object) -> list[Any]:
    with psycopg2.connect("") as connection, connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def open_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "window-size=1440,1660",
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


def read_table(browser: webdriver.Chrome, title: str) -> list[list[str]]:
    return list(browser.execute_script(
        """return [...document.querySelectorAll(`[data-test-chart-name="${arguments[0]}"] tbody tr`)]
                  .map(row => [...row.cells].map(cell => cell.textContent))""", title))


def expect_table(browser: webdriver.Chrome, title: str, rows: list[list[str]]) -> None:
    WebDriverWait(browser, PATIENCE_SECONDS).until(
        lambda _: read_table(browser, title) == rows, f"{title} does not show {rows}")


def expect_drawing(browser: webdriver.Chrome, title: str) -> None:
    browser.find_element(By.CSS_SELECTOR, f'[data-test-chart-name^="{title}"] canvas')


def expect_reach(browser: webdriver.Chrome, seeds: list[str]) -> None:
    [(reach,)] = query("SELECT max(spread) FROM imfs_select(%s, 8)", seeds)
    expect_text(browser, ".header-line", f"{reach:,.1f}")
    expect_drawing(browser, "Gain curve")


def whole(number: float) -> str:
    return f"{int(number + 0.5):,}"  # the page rounds a half up


def expect_forecast(browser: webdriver.Chrome, post: str) -> None:
    expect_text(browser, '[data-test-chart-name="Forecast"] td', post)
    step = int(read_table(browser, "Forecast")[1][1])
    [(so_far,)] = query("SELECT count(DISTINCT node) FROM actions WHERE item = %s", post)
    ahead = query("""SELECT hours, low, median, high FROM generate_series(%s, 8 * %s, %s) hours,
                     influence_forecast(format('SELECT * FROM actions WHERE item = %%L', %s),
                         as_of => (SELECT max(acted_at) FROM actions), within => hours * interval '1 hour')
                     ORDER BY hours""", step, step, step, post)
    expect_table(browser, "Forecast", [[post, *map(whole, row)] for row in [(0, so_far, so_far, so_far), *ahead]])
    expect_drawing(browser, "Live post")


def expect_credit(browser: webdriver.Chrome) -> None:
    credit = dict(query("""SELECT source, sum(credit) FROM influence_credit('actions') JOIN actions USING (node, item)
                           WHERE acted_at::date > (SELECT max(acted_at)::date - 30 FROM actions)
                           GROUP BY source ORDER BY 2 DESC"""))
    background = credit.pop(None)
    expect_text(browser, ".header-line", f"{1 - background / (background + sum(credit.values())):.1%}")
    expect_table(browser, "Most influential in the last 30 days",
                 [[source, f"{caused:,.1f}"] for source, caused in credit.items()][:10])
    expect_drawing(browser, "Actions a day")


def filter_field(browser: webdriver.Chrome, place: int) -> WebElement:
    return browser.find_elements(By.CSS_SELECTOR, ".ant-select-selection-search-input")[place]


def apply_filters(browser: webdriver.Chrome) -> None:
    browser.find_element(By.CSS_SELECTOR, ".filter-apply-button:enabled").click()


def add_seeds(browser: webdriver.Chrome, seeds: list[str]) -> None:
    field = filter_field(browser, 0)
    for seed in seeds:
        field.send_keys(seed + ",")
        WebDriverWait(browser, PATIENCE_SECONDS).until(lambda _: not field.get_attribute("value"))
    field.send_keys(Keys.ESCAPE)
    apply_filters(browser)


def pick_post(browser: webdriver.Chrome, post: str) -> None:
    filter_field(browser, 1).send_keys(post)
    expect_text(browser, ".ant-select-item-option-active", post)
    filter_field(browser, 1).send_keys(Keys.ENTER)
    apply_filters(browser)


def check_defaults(browser: webdriver.Chrome) -> None:
    for auc in query("SELECT auc, auc_content_blind FROM calt_info()")[0]:
        expect_text(browser, ".header-line", f"{auc:.3f}")
    expect_text(browser, "td", f"{query('SELECT max(spread) FROM influence_seeds(10)')[0][0]:,.1f}")
    expect_reach(browser, [node for (node,) in query("SELECT node FROM influence_seeds(3)")])
    expect_credit(browser)
    [(busiest,)] = query("""SELECT mode() WITHIN GROUP (ORDER BY item) FROM actions
                            WHERE acted_at > (SELECT max(acted_at) - interval '1 day' FROM actions)""")
    expect_forecast(browser, busiest)


def main(address: str, picture: str) -> None:
    with open_browser() as browser:
        try:
            browser.get(address + "/login/")
            browser.find_element(By.ID, "username").send_keys("admin")
            browser.find_element(By.ID, "password").send_keys(os.environ["SUPERSET_PASSWORD"], Keys.ENTER)
            browser.find_element(By.ID, "app")
            browser.get(address + "/superset/dashboard/influence/?standalone=1")
            check_defaults(browser)
            add_seeds(browser, SEEDS)
            expect_reach(browser, SEEDS)
            for post in (ODD_ID, POST):
                pick_post(browser, post)
                expect_forecast(browser, post)
            browser.execute_async_script("setTimeout(arguments[0], 3000)")  # the curves' animation
        finally:
            browser.save_screenshot(picture)
        add_seeds(browser, [ODD_ID])
        expect_reach(browser, [*SEEDS, ODD_ID])
    print("The dashboard shows what SQL returns.")


if __name__ == "__main__":
    main(*sys.argv[1:])
