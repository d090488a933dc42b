"""One pass in Firefox. Playwright drives only its own build, so this speaks WebDriver BiDi."""

import asyncio
import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from tornado.websocket import websocket_connect

pytestmark = pytest.mark.browser

READER = """(async () => {
  const one = (selector) => document.querySelector(selector);
  const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
  const until = async (holds) => {
    for (let tries = 0; !holds(); tries++) {
      if (tries > 600) throw new Error(`Never true: ${holds}`);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  };
  const set = (selector, value) => {
    one(selector).value = value;
    one(selector).dispatchEvent(new Event("input", { bubbles: true }));
  };
  const saved = [];
  URL.createObjectURL = (blob) => saved.push(blob) && "#saved";
  HTMLAnchorElement.prototype.click = () => {};

  await until(() => one("#ranking .dataTable"));
  const folded = !one("[name=alpha]").checkVisibility();
  for (const summary of document.querySelectorAll(".tools summary")) summary.click();
  await until(() => one(".overlay li"));
  const unfolded = one("[name=alpha]").checkVisibility();
  set("[name=alpha]", 0);
  set("[data-facet='0']", "target {t}");
  await until(() => !one(".changed").hidden && one(".filters output").value);
  location.hash = "#compound=SIM-2";
  await until(() => one("#compounds article:not([hidden]) h3").textContent === "SIM-2");
  one("#compounds article:not([hidden]) [value=png]").click();
  await until(() => saved.length === 1);
  location.hash = one("#compounds article:not([hidden]) .curve a").getAttribute("href");
  await until(() => one(".cursor"));
  one(".map:has(.cursor) .mark").click();
  await until(() => one(".marked"));
  one(".save-marks").click();
  await until(() => saved.length === 2);
  return JSON.stringify({
    tools: [folded, unfolded],
    names: texts("#ranking td.name"),
    overlaid: texts(".overlay li b").length,
    width: (await createImageBitmap(saved[0])).width,
    well: one(".map:has(.cursor) output b").textContent,
    file: await saved[1].text(),
    overflows: document.documentElement.scrollWidth > innerWidth,
  });
})()"""


async def read_in(address, file):
    """What `READER` returns, and the errors that the page logged."""
    socket, errors = await websocket_connect(f"{address}/session"), []

    async def send(method, **params):
        await socket.write_message(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(await socket.read_message()))["type"] == "event":
            if message["params"]["level"] == "error":
                errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    await send("session.new", capabilities={})
    await send("session.subscribe", events=["log.entryAdded"])
    tab = await send("browsingContext.create", type="tab")
    await send("browsingContext.navigate", url=file.as_uri(), wait="complete", **tab)
    found = await send("script.evaluate", expression=READER, target=tab, awaitPromise=True)
    socket.close()
    assert found["type"] == "success", found
    return json.loads(found["result"]["value"]), errors


@pytest.fixture
def firefox(tmp_path):
    """The address of a Firefox of our own, which can look up no host."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("firefox is not on the PATH")
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
        finally:
            process.terminate()


def test_the_page_works_in_firefox(firefox, sent, results):
    # In a thread, since Playwright may have an event loop running in this one.
    with ThreadPoolExecutor() as pool:
        reading = asyncio.wait_for(read_in(firefox, sent), 180)
        seen, errors = pool.submit(asyncio.run, reading).result()
    assert errors == []
    assert seen["tools"] == [True, True]
    assert seen["names"] == [*results.rank(alpha=0, target="{t}").compounds, "few"]
    assert (seen["overlaid"], seen["width"], seen["overflows"]) == (2, 1680, False)
    assert f'"{seen["well"]}","marked in the report"' in seen["file"]
