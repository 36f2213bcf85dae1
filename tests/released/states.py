"""Everything that toolrig stores, as text that holds no path of one machine, and back again.

In a saved state, `files.json` has each file, folder and symlink, and each database is an SQL dump beside it.
"""

import json
import os
import pkgutil
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

import pytest

from tests.support.http import PATIENCE_S, http_in_process
from tests.support.workers import Cable
from toolrig import Tables
from toolrig.engines.checkpoints.paths import workspace_key

FORMATS = Path(__file__).with_name("formats")
SMALL_SERVER = Path(__file__).parents[1] / "gateway/small_server.py"

# The command line has no flag for the clock.
_TOOLRIG_AT = """
import sys, time
real, ahead = time.time, float(sys.argv.pop(1)) - time.time()
time.time = lambda: real() + ahead
from toolrig.cli import main
main()
"""


@contextmanager
def folders_under(root):
    """Gives a workspace. Its state, and the user's config and state, are beside it."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in [name for name in os.environ if name.startswith("TOOLRIG_")]:
            patch.delenv(variable)
        patch.setenv("TOOLRIG_CONFIG_DIR", str(root / "config"))
        patch.setenv("TOOLRIG_STATE_DIR", str(root / "state"))
        patch.setenv("XDG_STATE_HOME", str(root / "user-state"))
        patch.setenv("TOOLRIG_MEMORY_EMBEDDINGS", "false")
        # A busy machine must not look like a cut link.
        patch.setenv("TOOLRIG_WORKER_SILENCE_S", str(PATIENCE_S))
        (root / "workspace").mkdir(exist_ok=True)
        yield root / "workspace"


class Installation:
    """One user's folders, with a server, a worker and the command line on them. `stack` ends them all."""

    def __init__(self, stack, root, clock=time.time):
        self._stack = stack
        self.root = root.resolve()
        self.clock = clock
        self.workspace = stack.enter_context(folders_under(self.root))
        # Tokens and workers are bound to the server's address, so it has to be known before the server starts.
        self.cable = stack.enter_context(closing(Cable(0)))
        self.url = self.cable.url
        self._placeholders = {
            "@PYTHON@": sys.executable,
            "@SMALL_SERVER@": str(SMALL_SERVER),
            "@WORKSPACE_KEY@": workspace_key(self.workspace),
            "@ROOT@": str(self.root),
            "@URL@": self.url,
        }

    def serve(self):
        server = self._stack.enter_context(http_in_process(self.workspace, clock=self.clock, public_url=self.url))
        self.cable.port = server.port
        return server

    def cli(self, *arguments, stdin=None):
        done = subprocess.run(
            self._argv(arguments), cwd=self.workspace, stdin=stdin, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def start_worker(self, *arguments):
        argv = self._argv(["worker", *arguments, "--state-dir", self.root / "worker-state"])
        process = self._stack.enter_context(subprocess.Popen(argv, cwd=self.root, stderr=subprocess.PIPE, text=True))
        self._stack.callback(process.kill)
        said = ""
        while "Connected to" not in said:
            line = process.stderr.readline()
            assert line and "No link" not in line, f"the worker did not connect: {said}{line}"
            said += line

    def snapshot(self, *, skip):
        """The texts of a saved state, by file name."""
        files, texts = {}, {}
        for path in sorted(self.root.rglob("*")):
            name = path.relative_to(self.root).as_posix()
            if skip(name) or name.endswith((".db-wal", ".db-shm")):
                continue
            found = path.lstat()
            files[name] = entry = {"mode": stat.filemode(found.st_mode)}
            if path.is_symlink():
                entry["target"] = os.readlink(path)
            elif path.suffix == ".db":
                entry["dump"] = name.replace("/", ".") + ".sql"
                texts[entry["dump"]] = "".join(f"{statement};\n" for statement in _dump(path))
            elif path.is_file():
                entry |= {"mtime_ns": found.st_mtime_ns, "lines": path.read_bytes().decode().splitlines(keepends=True)}
        texts["files.json"] = as_json(files)
        for placeholder, value in self._placeholders.items():
            texts = {name.replace(value, placeholder): text.replace(value, placeholder) for name, text in texts.items()}
        return texts

    def restore(self, saved):
        def read(name):
            name = name.replace(self._placeholders["@WORKSPACE_KEY@"], "@WORKSPACE_KEY@")
            text = (saved / name).read_text("utf-8")
            for placeholder, value in self._placeholders.items():
                text = text.replace(placeholder, value)
            return text

        for name, entry in json.loads(read("files.json")).items():
            path = self.root / name
            if "target" in entry:
                path.symlink_to(entry["target"])
                continue
            if "dump" in entry:
                with closing(sqlite3.connect(path)) as database:
                    database.executescript(f"BEGIN; {read(entry['dump'])} COMMIT;")
            elif "lines" in entry:
                path.write_bytes("".join(entry["lines"]).encode())
                os.utime(path, ns=(entry["mtime_ns"],) * 2)
            else:
                path.mkdir(exist_ok=True)
            path.chmod(int("".join("0" if letter == "-" else "1" for letter in entry["mode"][1:]), 2))

    def _argv(self, arguments):
        return [sys.executable, "-P", "-c", _TOOLRIG_AT, str(self.clock()), *map(str, arguments)]


def todays_migrations():
    """The scripts of every `Tables` in the code, by its name."""
    found = {}
    for package in map(import_module, ("toolrig", "toolrig_handlers")):
        top = Path(package.__file__).parent
        # Some modules import only on their own platform, so those without tables are left alone.
        for path in sorted(path for path in top.rglob("*.py") if "Tables(" in path.read_text("utf-8")):
            module = pkgutil.resolve_name(".".join(path.relative_to(top.parent).with_suffix("").parts))
            declared = [value for value in vars(module).values() if isinstance(value, Tables)]
            assert declared, f"{path} must keep its Tables in a module-level name, where this finds them"
            found |= {tables.name: list(tables.migrations) for tables in declared}
    return found


def as_json(value):
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


def _dump(path):
    """Python's own dump cannot restore a full-text index, and would hide a path in a blob as hex."""
    with closing(sqlite3.connect(path)) as database:
        database.execute("BEGIN")
        yield f"PRAGMA user_version = {database.execute('PRAGMA user_version').fetchone()[0]}"
        schema = database.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        virtual = [name for _, name, sql in schema if sql.startswith("CREATE VIRTUAL")]
        made_by_sqlite = ("sqlite_", *(f"{name}_" for name in virtual))
        yield from (sql for _, name, sql in schema if not name.startswith(made_by_sqlite))
        tables = [name for kind, name, _ in schema if kind == "table" and name not in virtual]
        for name in sorted(tables, key=lambda name: name == "sqlite_sequence"):
            if name.startswith(made_by_sqlite):
                yield f"DELETE FROM {name}"
            for row in database.execute(f"SELECT * FROM {name}"):
                yield f"INSERT INTO {name} VALUES ({', '.join(map(_literal, row))})"


def _literal(value):
    if isinstance(value, bytes):
        is_path = value.startswith(b"/")
        return f"CAST({_literal(value.decode())} AS BLOB)" if is_path else f"X'{value.hex()}'"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else repr(value)
