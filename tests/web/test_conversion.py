"""Pages that are made to be costly, and the processes that convert them."""

import sys
from contextlib import suppress

import psutil
import pytest

from tests.support.processes import bare_server, is_gone
from tests.support.waiting import wait_for

# Matching the targets of these links takes time that grows with the square of their number.
SLOW = b"<title>Slow</title><pre>" + b"](" * 900_000


def converters(parent=None):
    found = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            if any(word.endswith("converter.py") for word in child.cmdline()):
                found.append(child)
    return found


def busy_converter(parent=None):
    return wait_for(lambda: [child for child in converters(parent) if child.cpu_times().user > 0.5])[0]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_page_that_takes_too_much_memory_gives_its_plain_text(web_site, make_rig):
    outcome = make_rig(web_timeout_s=120).call("web_fetch", url=web_site.put("/many", b"<p>a" * 520_000))
    assert outcome.data["content"].startswith("a\na\n") and outcome.data["total_chars"] == 2 * 520_000 - 1
    assert "plain text" in outcome.message


def test_markdown_that_dwarfs_its_page_gives_way_to_plain_text(web_site, make_rig):
    ragged = b"<title>Wide</title><table><tr>" + b"<th>a</th>" * 1000 + b"</tr>" + b"<tr><td>a</td></tr>" * 2000
    page = make_rig(web_timeout_s=120).data("web_fetch", url=web_site.put("/ragged", ragged + b"</table>"))
    assert (page["title"], page["content"]) == ("Wide", "\n".join("a" * 3000))


def test_a_page_that_takes_too_long_gives_its_plain_text(web_site, make_rig):
    outcome = make_rig(web_timeout_s=5).call("web_fetch", url=web_site.put("/slow", SLOW))
    assert outcome.data["content"].startswith("](](") and "plain text" in outcome.message


def test_a_converter_that_does_not_answer_is_ended_and_replaced(web_site, make_rig):
    rig, hello = make_rig(web_timeout_s=3), web_site["url"] + "/hello"
    rig.data("web_fetch", url=hello)
    for url, code in ((hello, "timeout"), (web_site.put("/gone", b"<p>Gone", status=404), "request_failed")):
        (spare,) = wait_for(converters)
        spare.suspend()
        assert ("Pass raw" if code == "timeout" else "HTTP 404") in rig.fails(code, "web_fetch", url=url).message
        assert is_gone(spare.pid)
    (spare,) = wait_for(converters)
    spare.kill()
    wait_for(lambda: not psutil.pid_exists(spare.pid))
    assert rig.data("web_fetch", url=hello)["title"] == "Hello"


def test_a_slow_page_holds_up_no_other_and_ends_with_its_call(web_site, make_rig):
    rig = make_rig(web_timeout_s=170)
    slow = rig.start("web_fetch", url=web_site.put("/slow", SLOW))
    busy = busy_converter()
    assert rig.data("web_fetch", url=web_site["url"] + "/hello")["title"] == "Hello"
    assert not is_gone(busy.pid)
    slow.cancel()
    wait_for(lambda: is_gone(busy.pid), "the converter to end")


def test_no_converter_outlives_a_killed_server_for_long(web_site, workspace, monkeypatch):
    monkeypatch.setenv("TOOLRIG_WEB_TIMEOUT_S", "6")
    with bare_server(workspace) as server:
        server.begin("web_fetch", url=web_site.put("/slow", SLOW))
        busy_converter(server.process.pid)
        server.data("web_fetch", url=web_site["url"] + "/hello")
        children = converters(server.process.pid)
        server.kill()
    assert children
    wait_for(lambda: all(is_gone(child.pid) for child in children), "the converters to end")
