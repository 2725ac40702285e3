"""The console in a real Chromium, against a real server."""

import os
import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from conceptmine import Library
from conceptmine.http.app import create_app
from conceptmine.settings import load_settings

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install chromium, or name it in $CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def address(shop):
    server = uvicorn.Server(uvicorn.Config(create_app(load_settings(store=str(shop))), log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def page(browser, address):
    """It fails the test if a script throws, the policy is broken, or anything loads from elsewhere."""
    faults = []
    page = browser.new_page(base_url=address)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def press(page, keys, notice):
    for key in keys:
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(notice)
    expect(page.locator("#queue[aria-busy=true]")).to_have_count(0)


def test_the_queue_is_worked_by_keyboard(page, shop):
    page.goto("/review")
    current = page.locator("li.current .concept")
    expect(current).to_have_text("maybe lamps")
    press(page, "ab", "Blocked “red sofas”")
    press(page, "u", "Undone: Blocked “red sofas”")
    expect(current).to_have_text("red sofas")

    page.keyboard.type("xjxm")
    expect(page.get_by_role("combobox", name="Merge 2 concepts into")).to_have_value("red sofas")
    press(page, ["Enter"], "Merged “red couches” into “red sofas”")

    expect(current).to_have_text("oak tables")
    page.keyboard.type("rwool rug\n")
    expect(page.get_by_role("alert")).to_contain_text("is a concept already")
    page.get_by_role("dialog", name="Rename “oak tables” to").locator("input").fill("橡木桌")
    press(page, ["Enter"], "Renamed “oak tables” to “橡木桌”")

    page.keyboard.type("/red\n")
    page.wait_for_url("**/review?search=red*")
    expect(current).to_have_text("red sofas")
    press(page, "*a", "Approved “red sofas”, “leather red sofas”")
    expect(page.get_by_text("Nothing here awaits review")).to_be_visible()
    with Library(shop) as library:
        approved = {each.concept for each in library.list_concepts(status="approved")}
        assert approved == {"maybe lamps", "red sofas", "leather red sofas"}
        assert library.get("red couches").concept == "red sofas"
        assert library.count(status="blocked") == 0


def test_a_slip_of_the_hand_decides_no_more_than_it_meant(page, shop):
    page.goto("/review")
    page.get_by_role("button", name="Block maybe lamps").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Blocked “maybe lamps”")
    for _ in range(3):
        page.keyboard.down("a")
    press(page, [], "Approved “red sofas”")
    with Library(shop) as library:
        assert len(library.decisions()) == 2
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Undo decision 1").click()
    expect(page.get_by_role("status")).to_contain_text("Undone: Blocked “maybe lamps”")


def test_pages_fit_a_phone_and_show_markup_as_text(page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto("/concepts")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.get_by_role("link", name="<script>alert(1)</script>").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("<script>alert(1)</script> <img src=x>")
    paths = ["/", "/concepts", "/review", "/history", "/gaps", "/hierarchy?topic=", "/try?query=<img src=x>"]
    for path in [page.url, *paths]:
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 340, path
        assert page.locator("main img").count() == 0
