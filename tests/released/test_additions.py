"""What a later release may add must not spoil what an earlier one stored."""


def test_an_idempotency_key_outlasts_a_new_optional_parameter(rig, monkeypatch):
    first = rig.data("job_start", command="true", idempotency_key="k")
    parameters = rig.runtime.catalog.tools["job_start"].spec.input_schema["properties"]
    monkeypatch.setitem(parameters, "priority", {"type": "integer", "default": 0})
    assert rig.data("job_start", command="true", idempotency_key="k") == first
