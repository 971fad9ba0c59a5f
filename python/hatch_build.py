"""Put the command into the wheel: the one in the folder MLP_ARCHIVE, or else one built with Go."""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CHECKOUT = Path(__file__).resolve().parent.parent


def version() -> str:
    """Return the latest tag's version, with the commit if that is a later one."""
    describe = ["git", "describe", "--tags", "--match", "v[0-9]*", "--always"]
    try:
        name = subprocess.check_output(describe, cwd=CHECKOUT, text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        return "0"
    if not name.startswith("v"):
        return f"0+g{name}"
    return re.sub(r"-(\d+)-(g\w+)$", r".post\1+\2", name[1:])


class Hook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.built = tempfile.TemporaryDirectory()
        folder = Path(os.environ.get("MLP_ARCHIVE") or self.build_command())
        here = re.sub(r"[-.]", "_", sysconfig.get_platform())
        build_data["tag"] = "py3-none-" + os.environ.get("MLP_WHEEL_PLATFORM", here)
        build_data["pure_python"] = False
        files = [*folder.glob("mlp*"), *folder.glob("THIRD_PARTY_NOTICES"), CHECKOUT / "LICENSE"]
        build_data["force_include"] = {str(file): f"mlp/bin/{file.name}" for file in files}

    def build_command(self) -> str:
        if not shutil.which("go"):
            raise RuntimeError("building mlp needs Go; install that, or one of mlp's wheels")
        build = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", self.built.name, "./cmd/mlp"]
        subprocess.run(build, cwd=CHECKOUT, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        return self.built.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.built.cleanup()
