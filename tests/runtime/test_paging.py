import itertools

import pytest

from toolrig import Call, Caller, Reply
from toolrig.text.advice import Advice, in_other_words, sentences, worded
from toolrig.text.paging import fit, fit_items


@pytest.mark.parametrize("limit", [0, 1, 7, 255, 256, 257, 499, 500, 9_000])
def test_as_many_items_as_fit_are_taken_and_at_least_one(limit):
    assert fit_items(list, range(500), lambda page: len(page) <= limit) == list(range(min(max(limit, 1), 500)))


def test_an_endless_source_is_drawn_on_only_as_needed():
    source = itertools.count()
    assert len(fit_items(list, source, lambda page: len(page) <= 300)) == 300
    assert next(source) <= 600


@pytest.mark.parametrize(("tool", "bytes_each"), [("file_read", 6), ("read_file", 1)])
def test_a_page_is_measured_in_the_form_that_the_client_gets(rig, tool, bytes_each):
    call = Call(rig.runtime, rig.runtime.catalog.tools[tool], Caller("test"), {})
    page = fit(lambda count: Reply("\x1b" * count, "More follows."), 100_000, call.fits)
    assert 0.99 * call.result_limit < len(page.output) * bytes_each < call.result_limit


def test_advice_is_replaced_and_the_same_words_elsewhere_are_not():
    advice = Advice("Pass `force`.")
    message = sentences(worded("The file ", "Pass `force`.", " exists."), "", advice)
    assert message == "The file Pass `force`. exists. Pass `force`."
    assert in_other_words(message, {advice: "Delete it."}) == "The file Pass `force`. exists. Delete it."
