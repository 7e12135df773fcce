"""Compiling with Numba: late, cached on disk, and never at the mercy of that cache.

Hot code is plain Python. `@inline` marks a helper that compiled code may call, and `Kernel` wraps
a loop that Python calls. Numba is imported only when there is enough work to repay it.
"""

import hashlib
import re
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Indices = tuple[int, ...] | Array
P = ParamSpec("P")
R = TypeVar("R")

# Python gets through this many steps, or cells, in less time than Numba takes to load.
SMALL_JOB = 6000

_unregistered: list[Callable[..., Any]] = []
_compiling = threading.Lock()


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """Let compiled code call `function`, which stays callable from Python. It may not allocate."""
    _unregistered.append(function)
    return function


@inline
def as_int(value: Any) -> int:
    """Widens a small integer from a table, so that compiled code sees just one integer type."""
    return int(value)


def indices(count: int) -> Indices:
    """0, 1, 2 and so on. A few are given as a tuple, since the compiler knows a tuple's length
    and so can unroll a loop over it."""
    return tuple(range(count)) if count <= 16 else np.arange(count)


def viewed(parts: R) -> R:
    """A NamedTuple with memoryviews for its arrays. Python indexes those far faster."""
    if isinstance(parts, tuple) and hasattr(parts, "_make"):
        return parts._make(map(viewed, parts))
    return cast(R, parts.data if isinstance(parts, np.ndarray) else parts)


class Kernel(Generic[P, R]):
    """A loop, compiled on first use. It fills arrays that its caller has checked and allocated.

    It gives the same results, bit for bit, when it is run as plain Python.
    """

    def __init__(self, function: Callable[P, R], variant: str = "", *, cached: bool = True) -> None:
        """`variant` tells the closures of one function apart."""
        self._function, self._variant, self._cached = function, variant, cached
        self._compiled: Callable[P, R] | None = None
        self._recent_work, self._counted_since = 0, 0.0

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return (self._compiled or self.compile(*args))(*args, **kwargs)

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    def in_python(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(all="ignore"):  # Random bits overflow on purpose.
            return self._function(*args, **kwargs)

    def for_work(self, work: int) -> Callable[P, R]:
        """Plain Python, for as long as the work asked of this kernel in a second stays small."""
        if (now := time.monotonic()) > self._counted_since + 1:
            self._recent_work, self._counted_since = 0, now
        self._recent_work += work
        # While another thread compiles, a small job is better off not queueing behind it.
        so_far = work if _compiling.locked() else self._recent_work
        return self if self._compiled or so_far > SMALL_JOB else self.in_python

    def compile(self, *args: Any) -> Callable[P, R]:
        """Compile for arguments like these, or load the result of having done so before."""
        with _compiling:
            if self._compiled is None:
                try:
                    self._compiled = self._build(args, self._cached)
                except (RuntimeError, OSError):  # Nowhere to keep a cache.
                    self._compiled = self._build(args, cached=False)
            return self._compiled

    def _build(self, args: tuple[Any, ...], cached: bool) -> Any:
        import numba
        from numba.extending import overload, register_jitable

        if numba.config.DISABLE_JIT:
            return self.in_python
        # Without reference counting, passing arrays to helpers costs nothing.
        options = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
        inlined = options | {"forceinline": True}
        while _unregistered:
            if (helper := _unregistered.pop()) is as_int:  # Numba's own `int` would not widen.
                overload(helper, jit_options=inlined)(lambda value: lambda value: np.int64(value))
            else:
                register_jitable(**inlined)(helper)
        # The name picks the cache file. Numba would not notice an edit to a helper in another
        # file, and two processes compiling different closures would fight over one index.
        variant = re.sub(r"\W", "_", self._variant)
        self._function.__qualname__ = f"{self._function.__name__}_{variant}_{_digest()}"
        kernel = numba.njit(cache=cached, nogil=True, **options)(self._function)
        signature = tuple(numba.typeof(arg) for arg in args)
        # Our loops are mostly over a few actions, and vectorizing those only slows them.
        vectorize, numba.config.LOOP_VECTORIZE = numba.config.LOOP_VECTORIZE, False
        try:
            kernel.compile(signature)
        except Exception:
            kernel.recompile()  # Empties a damaged cache.
            kernel.compile(signature)
        finally:
            numba.config.LOOP_VECTORIZE = vectorize
        return kernel


@cache
def _digest() -> str:
    package = Path(__file__).parent
    folders = ("mdp", "dp", "episodes", "agents")
    sources = sorted(path for folder in folders for path in (package / folder).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
