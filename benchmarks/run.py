"""Run every benchmark. Those with other solvers need the `peers` extra, or they are left out."""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# The peers that each benchmark needs.
BENCHMARKS = {
    "starting": (),
    "drawing": (),
    "scaling": (),
    "features": (),
    "vary": (),
    "own_code": (),
    "recovering": (),
    "control": (),
    "race": ("stormpy", "quantecon", "mdpsolver"),
    "average": ("mdpsolver", "mdptoolbox"),
    "published": ("stormpy",),
}
SEEDED = ("scaling", "features", "race", "average")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"TUI_DP_SETTINGS": str(Path(folder) / "settings.yaml")}
        for name, peers in BENCHMARKS.items():
            if not all(map(importlib.util.find_spec, peers)):
                print(f"\n{name} is left out, since it needs the `peers` extra", flush=True)
                continue
            print(f"\n{name}", flush=True)
            script = Path(__file__).with_name(f"{name}.py")
            options = ["--seed", str(seed)] if name in SEEDED else []
            subprocess.run([sys.executable, script, *options], env=environment, check=True)


if __name__ == "__main__":
    main()
