"""Registers TuiGold-v0 with Gymnasium, whichever of the two packages is imported first.

`gymnasium.make("tui_gold:TuiGold-v0")` relies on the import of `tui_gold` to register it, but a
module is imported only once, and importing Gymnasium here would slow every command.
"""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def register_when_imported() -> None:
    if "gymnasium" in sys.modules:
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _Watcher())


def _register(gymnasium: ModuleType) -> None:
    if "TuiGold-v0" not in gymnasium.registry:
        limit = gymnasium.envs.registration.WrapperSpec("Limit", "tui_gold.env:obey_time_limit", {})
        gymnasium.register("TuiGold-v0", "tui_gold.env:TuiGoldEnv", additional_wrappers=(limit,))


class _Watcher:
    """Lets the usual machinery import Gymnasium, and registers straight afterwards."""

    searching = False

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium" or self.searching:
            return None
        self.searching = True
        try:
            spec = find_spec(name)
        finally:
            self.searching = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                _register(module)

            spec.loader.exec_module = execute_and_register  # type: ignore[method-assign]
        return spec
