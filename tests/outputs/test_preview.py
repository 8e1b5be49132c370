import http.client
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from edge.config import load_settings
from edge.errors import BadInput
from tests.support.cameras import MjpegCamera
from tests.support.needs import program
from tests.support.process import PATIENCE, eventually, free_port
from tests.support.scene import picture

TOKEN = "a-token-of-some-length"


@pytest.fixture
def serve(start, own):
    def serve(**settings):
        camera, port = own(MjpegCamera(lambda i: picture(i, left=lambda _: 0.6))), free_port()
        run = start("run", camera.url, "--preview", camera="gate", preview__port=port, **settings)
        eventually(lambda: run.lines)
        return run, port

    return serve


def status(port, path="/view", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


def test_a_phone_logs_in_sees_a_person_and_draws_a_zone(serve, tmp_path):
    chromium = program("chromium")
    run, port = serve(preview__token=TOKEN)
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, errors = browser.new_page(viewport={"width": 375, "height": 700}, has_touch=True), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"http://127.0.0.1:{port}/")
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Show").tap()
        expect(page.get_by_role("status")).to_have_text("1 in view")
        expect(page.locator("#feed")).to_contain_text("new #1 standing walking phoning")
        expect(page.get_by_alt_text("WAI")).to_be_visible()
        size = page.locator("#drawing").bounding_box()
        for x, y in (0.2, 0.5), (0.8, 0.5), (0.5, 0.99):
            page.locator("#drawing").tap(position={"x": x * size["width"], "y": y * size["height"]})
        (tmp_path / "zone.toml").write_text(page.locator("#toml").inner_text())
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert run.terminate() == 0
        expect(page.get_by_role("status")).to_have_text("the box does not answer")
    polygon = load_settings(tmp_path / "zone.toml").zones["door"].polygon
    assert sum(polygon, ()) == pytest.approx((0.2, 0.5, 0.8, 0.5, 0.5, 1), abs=0.01)
    assert errors == []
    assert TOKEN not in run.err


def test_a_token_guards_the_picture(serve):
    _, port = serve(preview__token=TOKEN)
    assert status(port) == status(port, Authorization="Bearer wröng") == 403
    assert status(port, Authorization=f"Bearer {TOKEN}") == 200


def test_with_no_token_only_loopback_names_are_served(serve, start, clip):
    _, port = serve()
    assert (status(port), status(port, Host="localhost"), status(port, "/etc")) == (200, 200, 404)
    assert status(port, Host=f"127.0.0.1.example.com:{port}") == 403
    second = start("run", clip, "--preview", preview__port=port)
    assert second.wait() == 1
    assert "the preview cannot use" in second.err


@pytest.mark.parametrize("preview", [{"host": "0.0.0.0"}, {"host": ""}, {"token": "short"}])
def test_other_addresses_need_a_long_token(preview):
    with pytest.raises(BadInput, match="token"):
        load_settings(flags={"preview": preview})
