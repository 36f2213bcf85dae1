"""A worker as a service of the user's own: a systemd unit on Linux, a launchd agent on macOS."""

import hashlib
import os
import plistlib
import shutil
import time
from abc import ABC, abstractmethod
from pathlib import Path

from toolrig.base.errors import ToolrigError
from toolrig.base.platforms import system
from toolrig.base.product import product
from toolrig.engines.processes.launching import try_program
from toolrig.remote.worker.identity import identity_file, is_running

# A service gets almost no environment. These decide which programs the worker finds, and how it reaches the controller.
_KEPT = {"path", "lang", "lc_all", "https_proxy", "http_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir"}
_KEPT_PREFIXES = (product().settings_prefix, "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_RESTART_S = 10
_BOOTSTRAP_RETRIES = 20
# Longer than systemd waits for a service to stop.
_MANAGER_PATIENCE_S = 120


class Unit(ABC):
    def __init__(self, state_dir: Path) -> None:
        self.state_dir = state_dir
        self.name = f"{product().name}-worker-{hashlib.sha256(os.fsencode(state_dir)).hexdigest()[:8]}"
        self.command = [*product().launch, "worker", "run", "--state-dir", str(state_dir)]
        self.environment = {
            name: value
            for name, value in sorted(os.environ.items())
            if name.lower() in _KEPT or name.startswith(_KEPT_PREFIXES)
        }

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @property
    @abstractmethod
    def advice(self) -> str: ...

    @abstractmethod
    def text(self) -> bytes: ...

    @abstractmethod
    def is_active(self) -> bool: ...

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _stop(self) -> None: ...

    def install(self) -> None:
        is_new = not self.path.exists()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # A proxy's address may hold a password.
        self.path.touch(0o600)
        self.path.write_bytes(self.text())
        try:
            self._start()
        except ToolrigError:
            if is_new:
                self.path.unlink()
            raise

    def uninstall(self) -> None:
        self._stop()
        self.path.unlink()


class SystemdUnit(Unit):
    @property
    def path(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return config / "systemd" / "user" / f"{self.name}.service"

    @property
    def advice(self) -> str:
        return (
            f"Its log: journalctl --user -u {self.name}. To keep it running after you log out: loginctl enable-linger."
        )

    def text(self) -> bytes:
        program, *arguments = self.command
        lines = [
            "[Unit]",
            f"Description={product().name} worker",
            "# A revoked worker removes its identity, and is then not started again.",
            f"ConditionPathExists={_without_specifiers(str(identity_file(self.state_dir)))}",
            "",
            "[Service]",
            f"ExecStart={' '.join([_quoted(program), *(_quoted(word).replace('$', '$$') for word in arguments)])}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in self.environment.items()),
            "Restart=on-failure",
            f"RestartSec={_RESTART_S}",
            "# Jobs and terminals outlive the worker.",
            "KillMode=process",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return os.fsencode("\n".join(lines) + "\n")

    def is_active(self) -> bool:
        return _succeeds("systemctl", "--user", "is-active", self.path.name)

    def uninstall(self) -> None:
        super().uninstall()
        _manage("systemctl", "--user", "daemon-reload")

    def _start(self) -> None:
        _manage("systemctl", "--user", "daemon-reload")
        _manage("systemctl", "--user", "enable", self.path.name)
        _manage("systemctl", "--user", "restart", self.path.name)

    def _stop(self) -> None:
        _manage("systemctl", "--user", "disable", "--now", self.path.name)


class LaunchdUnit(Unit):
    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"

    @property
    def advice(self) -> str:
        return f"It runs while you are logged in. Its log: {self._log}."

    def text(self) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.name,
                "ProgramArguments": self.command,
                "EnvironmentVariables": self.environment,
                "RunAtLoad": True,
                # A revoked worker removes its identity, and is then not started again.
                "KeepAlive": {"PathState": {str(identity_file(self.state_dir)): True}},
                "ThrottleInterval": _RESTART_S,
                # Jobs and terminals outlive the worker.
                "AbandonProcessGroup": True,
                "StandardErrorPath": str(self._log),
            }
        )

    def is_active(self) -> bool:
        return _succeeds("launchctl", "print", self._target) and is_running(self.state_dir)

    @property
    def _log(self) -> Path:
        return self.state_dir / "worker.log"

    @property
    def _target(self) -> str:
        return f"{self._domain}/{self.name}"

    @property
    def _domain(self) -> str:
        ids = system.user_and_group()
        assert ids, "only POSIX systems have launchd"
        return f"gui/{ids[0]}"

    def _start(self) -> None:
        self._stop()
        bootstrap = ("launchctl", "bootstrap", self._domain, str(self.path))
        # For some seconds after a bootout, launchd refuses with error 5.
        for _ in range(_BOOTSTRAP_RETRIES):
            cause = try_program(bootstrap, _MANAGER_PATIENCE_S)
            if cause is None:
                return
            if "failed: 5:" not in cause:
                break
            time.sleep(1)
        _manage(*bootstrap)

    def _stop(self) -> None:
        if _succeeds("launchctl", "print", self._target):
            _manage("launchctl", "bootout", self._target)


def unit_for(state_dir: Path) -> Unit:
    kind, program = (LaunchdUnit, "launchctl") if system.name == "macos" else (SystemdUnit, "systemctl")
    if shutil.which(program) is None:
        raise ToolrigError(
            f"This machine has neither systemd nor launchd. Keep `{product().name} worker run` going another way."
        )
    return kind(state_dir)


def _succeeds(*command: str) -> bool:
    return try_program(command, _MANAGER_PATIENCE_S) is None


def _manage(*command: str) -> None:
    if cause := try_program(command, _MANAGER_PATIENCE_S):
        raise ToolrigError(
            f"`{' '.join(command)}` failed: {cause}. "
            f"Without a service, `{product().name} worker run` starts the worker."
        )


def _without_specifiers(text: str) -> str:
    if "\n" in text:
        raise ToolrigError("A systemd unit cannot name a path with a line break. Use another --state-dir.")
    return text.replace("%", "%%")


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r")
    return f'"{_without_specifiers(escaped)}"'
