from tests.http.flow import Clock, Flow, query
from toolrig.http.auth.tokens import Tokens


def grants(server):
    return server.runtime.services.get(Tokens).grants()


def test_nothing_is_granted_without_the_secret_or_a_scope(http_server):
    flow = Flow(http_server)
    form = flow.form()
    for secret in ("", "wrong", "é" * 29):
        assert flow.answer({**form, "secret": secret}).status_code == 403
    assert flow.answer({**form, "scope": []}).status_code == 400
    assert grants(http_server) == []
    assert flow.answer(form).status_code == 303
    assert flow.answer(form).status_code == 404
    assert len(grants(http_server)) == 1


def test_denying_needs_no_secret(http_server):
    flow = Flow(http_server)
    answer = flow.answer({**flow.form(), "secret": "", "decision": "deny"})
    assert query(answer.headers["location"]) == {"error": "access_denied", "state": "a b&c", "iss": http_server.url}
    assert grants(http_server) == []


def test_guessing_is_rate_limited_across_requests(make_http):
    clock = Clock()
    flow = Flow(make_http(clock=clock))
    assert [flow.answer({**flow.form(), "secret": "wrong"}).status_code for _ in range(6)] == [403] * 5 + [429]
    locked = flow.answer(flow.form())
    assert locked.status_code == 429
    # Behind a proxy, one guesser does not lock the owner out.
    assert flow.answer(flow.form(), **{"X-Forwarded-For": "203.0.113.9"}).status_code == 303
    clock.ahead = int(locked.headers["retry-after"])
    assert flow.answer(flow.form()).status_code == 303


def test_changing_address_does_not_escape_the_limit(make_http):
    flow = Flow(make_http(clock=lambda: 1e9))
    wrong = {**flow.form(), "secret": "wrong"}
    statuses = [flow.answer(wrong, **{"X-Forwarded-For": f"203.0.113.{n}"}).status_code for n in range(61)]
    assert statuses == [403] * 60 + [429]


def test_an_answer_must_come_from_the_page_in_the_same_browser(http_server):
    flow = Flow(http_server)
    form = flow.form()
    assert flow.answer({**form, "csrf": ""}).status_code == 403
    assert flow.answer({**form, "csrf": flow.form()["csrf"]}).status_code == 403
    assert flow.answer(form, Origin="https://other.example.test").status_code == 403
    http_server.http.cookies.clear()
    assert flow.answer(form).status_code == 403
    flow.form()
    assert flow.answer(form).status_code == 403
    assert grants(http_server) == []


def test_a_clients_name_reaches_logs_as_one_visible_line(http_server):
    Flow(http_server, client_name="a\x1b[2J\nb\u202ec" + "d" * 500).tokens()
    [(grant, _)] = grants(http_server)
    assert grant.name == "a [2J b c".ljust(80, "d")
