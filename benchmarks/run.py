"""Run every benchmark. The race is left out unless the `peers` extra is installed."""

import importlib.util
import os
import subprocess
import sys
import tempfile
from pathlib import Path

peers = all(map(importlib.util.find_spec, ("stormpy", "quantecon", "mdpsolver")))
with tempfile.TemporaryDirectory() as folder:
    environment = os.environ | {"TUI_DP_SETTINGS": str(Path(folder) / "settings.yaml")}
    for name in ["starting", "drawing", "scaling", "features"] + ["race"] * peers:
        print(f"\n{name}", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([sys.executable, script, *sys.argv[1:]], env=environment, check=True)
