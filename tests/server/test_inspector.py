"""Drives the inspector in headless Chromium, against a real server and store."""

import os
import re
import shutil
from datetime import date, timedelta

import pytest

pytest.importorskip("fastapi")
playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.full
expect = playwright.expect

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH.")
    expect.set_options(timeout=30_000)
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=path, args=OFFLINE) as it,
    ):
        yield it


@pytest.fixture
def page(browser, memory, start):
    """A page whose `visit(**options)` starts a server. A script error or a foreign request fails the test."""
    faults = []
    # West of Greenwich, where a date that is read in the browser's zone slips back a day.
    with browser.new_context(viewport={"width": 1360, "height": 820}, timezone_id="America/Lima") as context:
        page = context.new_page()

        def visit(place="", **options):
            url = start(memory, **options)
            page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
            return page.goto(f"{url}/{place}")

        page.visit = visit
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        yield page
    assert faults == []


@pytest.fixture
def moved(memory):
    memory.remember("user", "lives_in", "Oslo", valid_from="2020-01-01", user_id="ana")
    memory.remember("user", "lives_in", "Turin", valid_from="2023-06-01", user_id="ana")
    memory.remember("Turin", "lies_on", "the Po", valid_from="2023-07-01", user_id="ana")


def bar(page, text):
    return page.locator(".bar", has_text=text)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def edit(page, verb, value=None):
    press(page.locator("aside"), verb)
    if value is not None:
        page.locator("dialog input").fill(value)
    press(page.locator("dialog"), verb)
    expect(page.locator("dialog")).to_have_count(0)


def homes(memory):
    return [fact.object for fact in memory.facts(user_id="ana", predicate="lives_in")]


def test_a_closed_fact_meets_its_successor_and_the_slider_goes_back_to_it(page, moved):
    assert "default-src 'none'" in page.visit().headers["content-security-policy"]
    oslo, turin = bar(page, "Oslo"), bar(page, "Turin")
    expect(oslo).to_have_attribute("data-status", "closed")
    expect(turin).to_have_attribute("data-status", "holds")
    old, new = oslo.bounding_box(), turin.bounding_box()
    assert (old["x"] + old["width"], old["y"]) == pytest.approx((new["x"], new["y"]), abs=1)

    slider = page.get_by_label("As-of slider")
    slider.click(position={"x": old["x"] + old["width"] / 2 - slider.bounding_box()["x"], "y": 20})
    expect(page.locator("#date")).to_have_value(re.compile("2021-09"))
    expect(oslo).to_have_attribute("data-status", "holds")
    expect(turin).to_have_attribute("data-status", "coming")
    for day, status in (("2023-05-31", "holds"), ("2023-06-01", "closed")):
        page.locator("#date").fill(day)
        expect(oslo).to_have_attribute("data-status", status)

    oslo.click()
    expect(page.locator("aside")).to_contain_text("1 Jan 2020 to 1 Jun 2023")
    page.locator("aside .fact-link", has_text="Turin").click()
    expect(turin).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(oslo).to_have_attribute("aria-pressed", "true")


def test_a_fact_highlights_its_words_after_characters_that_javascript_counts_twice(page, memory):
    memory.add("Good news 🎉🎉🎉! I live in Tartu. More soon.", user_id="ana", at="2024-01-01")
    [fact] = memory.facts(user_id="ana", predicate="lives_in")
    page.visit()
    bar(page, "Tartu").click()
    assert page.locator("aside mark").text_content() == fact.evidence[0].text
    assert page.locator("aside blockquote").text_content() == "Good news 🎉🎉🎉! I live in Tartu. More soon."


def test_facts_are_corrected_restored_retracted_and_forgotten(page, moved, memory):
    page.visit()
    bar(page, "Turin").click()
    edit(page, "Correct", "Genoa")
    expect(bar(page, "Genoa")).to_be_visible()
    assert homes(memory) == ["Genoa"]

    bar(page, "Oslo").click()
    expect(page.locator("aside h2")).to_contain_text("Oslo")
    edit(page, "Restore")
    expect(bar(page, "Oslo")).to_have_attribute("data-status", "holds")
    assert homes(memory) == ["Oslo"]

    press(page, "Close")
    page.locator("aside .fact-link", has_text="Genoa").click()
    edit(page, "Restore")
    assert homes(memory) == ["Genoa"]
    edit(page, "Retract")
    assert homes(memory) == ["Oslo"]

    bar(page, "Oslo").click()
    expect(page.locator("aside h2")).to_contain_text("Oslo")
    press(page, "Forget")
    page.keyboard.press("Enter")  # the dialog starts on Cancel
    expect(page.locator("dialog")).to_have_count(0)
    assert homes(memory) == ["Oslo"]
    edit(page, "Forget")
    assert "Oslo" not in memory.export(user_id="ana")
    assert "Oslo" not in page.content()


def test_a_refused_edit_keeps_what_was_typed(page, moved):
    page.visit()
    bar(page, "Turin").click()
    press(page, "Correct")
    page.locator("dialog input").fill("  ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("must not be empty")
    expect(page.locator("dialog input")).to_have_value("  ")


def test_the_graph_shows_two_hops_and_moves_its_centre(page, moved, memory):
    memory.remember("user", "likes", "Turin", user_id="ana")
    page.visit("#view=graph")
    expect(page.locator(".node")).to_have_count(4)
    expect(page.locator(".edge")).to_have_count(4)
    page.locator(".node", has_text="the Po").click()
    expect(page.locator(".tree > .node")).to_have_text("the Po")
    page.locator(".edge", has_text="lies on").click()
    expect(page.locator("aside h2")).to_have_text("Turin lies on the Po")
    press(page, "Forget this entity")
    press(page.locator("dialog"), "Forget")
    expect(page.locator(".node")).to_have_count(3)
    assert memory.history(user_id="ana", predicate="lies_on") == []


def test_search_gives_reasons_and_follows_the_date(page, moved):
    page.visit("#view=search")
    page.get_by_label("Query").fill("Where do I live?")
    page.keyboard.press("Enter")
    first = page.locator(".hit").first
    expect(first).to_contain_text("Turin")
    expect(first.locator(".reasons")).to_contain_text(re.compile(r"vector\+0\.\d\d"))
    expect(page.locator(".hit", has_text="Oslo").first).to_contain_text("stale")
    page.locator("#date").fill("2021-01-01")
    expect(first).to_contain_text("Oslo")
    first.get_by_role("button").click()
    expect(page.locator("aside h2")).to_contain_text("Oslo")


def test_the_console_runs_its_recipes_and_shows_a_refusal(page, moved):
    page.visit("#view=cypher")
    for recipe, value in (
        ("What replaced what", "Oslo"),
        ("Open facts", "lies_on"),
        ("Most mentioned", "Turin"),
    ):
        press(page, recipe)
        expect(page.locator("table")).to_contain_text(value)
    page.get_by_label("Cypher statement").fill("MATCH (e) DELETE e")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("DELETE")


def test_stored_markup_stays_text_in_every_view(page, memory):
    user = f"../{MARKUP}#&"
    memory.remember(MARKUP, "likes", f"{MARKUP}!", user_id=user)
    memory.add([{"role": "user", "name": MARKUP, "content": MARKUP}], user_id=user)
    memory.add_document(text=f"A bold claim: {MARKUP}", title=MARKUP)
    page.visit()

    def is_text_in(selector):
        expect(page.locator(selector).first).to_contain_text(MARKUP)
        return page.locator("main img, main b:not(.cursor), aside img, aside b, dialog img").count() == 0

    page.locator(".bar").first.click()
    assert is_text_in("aside mark")
    page.reload()
    assert is_text_in("aside mark")
    press(page, "Forget")
    assert is_text_in("dialog")
    press(page, "Cancel")
    press(page, "Graph")
    assert is_text_in(".node")
    press(page, "Cypher")
    press(page, "Open facts")
    assert is_text_in("table")
    press(page, "Search")
    page.get_by_label("Query").fill("bold")
    page.keyboard.press("Enter")
    assert is_text_in("#hits ol")


def test_a_token_is_asked_for_and_decides_which_users_are_offered(page, moved, memory):
    memory.remember("user", "likes", "chess", user_id="ben")
    page.visit(tokens={"ana-token-0123456789": "ana", "all-token-0123456789": None})
    page.get_by_label("Bearer token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("missing or unknown")
    page.get_by_label("Bearer token").fill("ana-token-0123456789")
    page.keyboard.press("Enter")
    bar(page, "Oslo").click()
    expect(page.locator("#user option")).to_have_text(["ana"])
    assert "token" not in page.url

    press(page, "Token")
    page.get_by_label("Bearer token").fill("all-token-0123456789")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)
    page.locator("#user").select_option("ben")
    expect(page.locator(".bar")).to_have_text(["chess"])
    expect(page.locator("aside")).not_to_contain_text("Oslo")


def test_the_keyboard_reaches_facts_dates_and_views(page, moved):
    page.visit()
    expect(bar(page, "Oslo")).to_be_visible()
    page.get_by_label("As-of slider").focus()
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("aside h2")).to_have_text("user lives in Turin")
    for key in ("Escape", "[", "[", "["):
        page.keyboard.press(key)
    expect(page.locator("#date")).to_have_value("2020-01-01")
    expect(page.locator("aside h2")).to_have_text("ana")
    page.keyboard.type("/po")
    expect(page.locator(".bar")).to_have_text(["the Po"])
    page.keyboard.press("Escape")
    page.keyboard.press("2")
    expect(page.locator(".tree")).to_be_visible()


def test_an_empty_store_says_what_to_do_in_either_theme(page):
    page.emulate_media(color_scheme="dark")
    page.visit()
    expect(page.locator("#notice")).to_contain_text("whilom add")
    expect(page.locator("html")).not_to_have_css("background-color", "rgb(255, 255, 255)")
    press(page, "Theme")
    page.reload()
    expect(page.locator("html")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_two_thousand_facts_are_drawn_in_bounded_parts_and_each_can_be_found(page, memory):
    for n in range(2000):
        subject = "user" if n % 2 else f"Locker {n % 120}"
        since = date(2020, 1, 1) + timedelta(n)
        memory.remember(subject, f"keeps_{'abcde'[n % 5]}", f"parcel {n}", valid_from=since, user_id="ana")
    page.visit()
    expect(page.locator("#tally")).to_contain_text("2,000 facts")
    assert 40 <= page.locator(".bar").count() < 400
    press(page, "Next")
    expect(page.locator(".pager")).to_contain_text("Rows 41–65 of 65")
    press(page, "Previous")
    page.locator(".more").first.click()
    expect(page.locator(".pager")).to_contain_text("Facts 1–100 of 200")
    expect(page.locator(".bar")).to_have_count(100)
    page.locator("#row").click()
    page.get_by_label("Filter facts").fill("parcel 1234")
    expect(page.locator(".bar")).to_have_text(["parcel 1234"])
    page.get_by_label("Filter facts").fill("")
    press(page, "Graph")
    expect(page.locator("#graph .pager")).to_contain_text("Neighbours 1–24 of 1,000")
    expect(page.locator(".node")).to_have_count(25)
