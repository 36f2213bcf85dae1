"""What a standalone server's wheel asks for."""

import re
import zipfile

from tests.toolkit.projects import ServerProject


def test_the_libraries_of_toolrig_files_come_with_its_use(tmp_path, workspace):
    project = ServerProject(tmp_path, "--standalone")
    for source, expected in (
        ("from toolrig.files import Document\n", {"chardet"}),
        ("from toolrig import Call, files\n\nfit = files.fit_image\n", {"chardet", "pillow"}),
    ):
        (project.root / "acme_handlers/shared.py").write_text(source)
        project.run("build")
        [wheel] = project.root.glob("dist/*.whl")
        with zipfile.ZipFile(wheel) as archive:
            metadata = archive.read("acme-0.1.0.dist-info/METADATA").decode()
        assert set(re.findall(r"Requires-Dist: (chardet|pillow|uvloop)", metadata)) == expected
