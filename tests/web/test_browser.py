import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.services


@pytest.mark.parametrize("any_store", ["sqlite"], indirect=True)
def test_review_and_add_a_watch(web, tainted, store, site, tmp_path):
    site.serve("/2026", "<table><tr><th>Total</th><td>1 234</td></tr></table><img src=/pixel>")
    index = site.serve("/", "<script>fetch('/ran')</script><a href=/2026>Release 2026</a>")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=str(web.base_url), viewport={"width": 1000, "height": 600})
        page.set_default_timeout(10_000)
        page.goto("/")
        page.screenshot(path=tmp_path / "inbox.png")
        page.emulate_media(color_scheme="dark")
        page.goto(f"/taints/{tainted['Residence']}")
        expect(page.locator("ins")).to_have_text("twelve")
        page.screenshot(path=tmp_path / "taint.png")
        page.keyboard.press("c")
        page.get_by_text("Cleared 1 taint.").wait_for()
        page.set_viewport_size({"width": 390, "height": 600})
        page.screenshot(path=tmp_path / "phone.png")
        for title, button, value in (("Bergen", "Apply", "291 940"), ("Oslo", "Accept", "71 771")):
            page.goto(f"/taints/{tainted[title]}")
            page.get_by_role("button", name=button).click()
            expect(page.locator("a.value")).to_have_text(value)
        expect(page.locator(".chart circle")).to_have_count(2)
        page.screenshot(path=tmp_path / "page.png")

        page.goto("/edit/Bergen")
        page.click("#try")
        page.locator("#trial").get_by_text("291 940").wait_for()
        store.put("Bergen", "Theirs")
        page.get_by_role("button", name="Save").click()
        page.get_by_text("Not saved").wait_for()

        page.goto("/watch")
        page.fill("#url", index)
        page.keyboard.press("Enter")
        page.frame_locator("iframe").get_by_text("Release 2026").click()
        page.frame_locator("iframe").get_by_text("1 234").click()
        page.get_by_text("Keep this value").wait_for()
        assert page.frames[1].evaluate("origin") == "null"
        page.fill("[name=title]", "New")
        page.keyboard.press("Enter")
        expect(page.locator("a.value")).to_have_text("1 234", timeout=10_000)
    assert not {"GET /pixel", "GET /ran"} & set(site.take_requests())
