from tests.released.surface import baseline, breaks, surface


def test_released_commands_routes_and_pack_api_are_still_there(http_server):
    assert breaks(baseline(), surface(http_server)) == []


def test_additions_pass_unless_callers_must_now_give_them():
    released = {"cli old", "cli old --kept", "cli old requires --kept"}
    assert breaks(released, {"cli old", "cli old --kept", "cli old --more", "cli new", "cli new requires <1>"}) == []
    assert breaks(released, {"cli old", "cli old requires --more"}) == [
        "gone: cli old --kept",
        "new: cli old requires --more",
    ]
