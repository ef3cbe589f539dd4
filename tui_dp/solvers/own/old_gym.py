"""Most homework was written for `gym`, which Gymnasium has replaced."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from typing import Any


class OldGym:
    """Lets `import gym` find Gymnasium, where the old package is not installed."""

    @classmethod
    def stand_in(cls) -> None:
        if find_spec("gym") is None:
            sys.meta_path.append(cls())

    def find_spec(self, name: str, path: object, target: object = None) -> Any:
        return ModuleSpec(name, self) if name == "gym" else None  # type: ignore[arg-type]

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: object) -> None:
        import gymnasium

        for name, part in list(sys.modules.items()):
            if name.partition(".")[0] == gymnasium.__name__:
                sys.modules[name.replace("gymnasium", "gym", 1)] = part
