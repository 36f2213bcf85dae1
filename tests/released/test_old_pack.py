"""A pack that the first release scaffolded and generated."""

import os
import subprocess

from toolrig.testing.servers import TOOLRIG


def test_it_loads_and_serves_without_being_generated_again(released_path, workspace, tmp_path, serve):
    released = {**os.environ, "PYTHONPATH": released_path}
    subprocess.run([*TOOLRIG, "new-pack", "acme"], cwd=tmp_path, env=released, check=True)
    project = tmp_path / "acme"
    subprocess.run([*TOOLRIG, "gen"], cwd=project, env=released, check=True)
    [records] = project.rglob("tools/acme.json")
    assert "sub_agents" not in records.read_text(), "today's generator ran"
    metadata = project / "acme-0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 0\n")
    (metadata / "entry_points.txt").write_text(f"[toolrig.packs]\nacme = {records.parents[1].name}.pack:PACK\n")
    [handlers] = project.rglob("acme_handlers")
    path = os.pathsep.join(map(str, [project, records.parents[2], handlers.parent]))
    (workspace / "a.txt").write_text("one two three")

    server = serve(env={"PYTHONPATH": path, "TOOLRIG_PACKS": "acme"})
    result = server.run(server.client.call_tool, "acme_count_words", {"path": "a.txt"})
    assert result.structured_content["data"]["words"] == 3
