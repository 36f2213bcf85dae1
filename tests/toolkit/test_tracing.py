"""Spans, through the real SDK of OpenTelemetry. A provider is set once for a process, so the server has its own."""

import json
import os
import sys

from mcp import StdioServerParameters

from toolrig.testing.servers import connect

SERVE = """
import sys
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from toolrig.cli import main

exporter = ConsoleSpanExporter(out=open(sys.argv[1], "w"), formatter=lambda span: span.to_json(indent=None) + "\\n")
provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(exporter))
trace.set_tracer_provider(provider)
main(["serve", "--profile", "minicode"])
"""
TRACE_ID = "0af7651916cd43dd8448eb211c80319c"


def test_each_call_has_one_span_under_its_callers(workspace, tmp_path):
    log = tmp_path / "spans"
    launch = StdioServerParameters(
        command=sys.executable, args=["-c", SERVE, str(log)], cwd=workspace, env=dict(os.environ)
    )
    with connect(launch, workspace) as session:
        meta = {"traceparent": f"00-{TRACE_ID}-b7ad6b7169203331-01"}
        session.run(session.client.call_tool, "read_file", {"path": "private-name.txt"}, meta=meta)
    inner, outer = [span for span in map(json.loads, log.read_text().splitlines()) if "tools/call" in span["name"]]
    assert (outer["name"], inner["name"]) == ("tools/call read_file", "tools/call file_read")
    assert (outer["context"]["trace_id"], outer["parent_id"]) == (f"0x{TRACE_ID}", "0xb7ad6b7169203331")
    assert inner["parent_id"] == outer["context"]["span_id"]
    assert (outer["status"]["status_code"], outer["attributes"]["error.type"]) == ("ERROR", "not_found")
    assert "private-name" not in log.read_text()
