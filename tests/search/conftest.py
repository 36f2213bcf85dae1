import pytest

from toolrig.testing.programs import require_program


@pytest.fixture
def write(workspace):
    """Create files from a mapping of paths to text or bytes."""

    def create(files):
        for name, content in files.items():
            path = workspace / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    return create


@pytest.fixture(params=["ripgrep", "system-ripgrep", "python"])
def engine(request, workspace, monkeypatch):
    if request.param == "system-ripgrep":
        program = require_program("rg")
        monkeypatch.setattr("toolrig_handlers.search.ripgrep.find_ripgrep", lambda: program)
    name = request.param.removeprefix("system-")
    monkeypatch.setenv("TOOLRIG_SEARCH_ENGINE", name)
    return name
