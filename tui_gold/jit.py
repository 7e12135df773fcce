"""Compiling with Numba: late, cached on disk, and never at the mercy of that cache.

Hot code is plain Python. `@inline` marks a helper that compiled code may call, and `Kernel` wraps
a loop that Python calls. Numba is imported only when there is enough work to repay it.
"""

import hashlib
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
lazy import numba
lazy from numba.extending import lower_builtin, overload, type_callable

Array = NDArray[Any]
Indices = tuple[int, ...] | Array

# Python gets through this many steps, or cells, in less time than Numba takes to load.
SMALL_JOB = 6000

# The prefix of the cache files for students' rules, and how many of the newest are kept.
OWN_PREFIX, MOST_OWN_FILES = "own_", 60

# Without reference counting, passing arrays to helpers costs nothing.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_unregistered: list[Callable[..., Any]] = []
_compiling, _distrusts_cache = threading.Lock(), threading.Event()


def inline[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Let compiled code call `function`, which stays callable from Python. It may not allocate."""
    _unregistered.append(function)
    return function


def as_int(value: Any) -> int:
    """Widens a small integer from a table, so that compiled code sees just one integer type."""
    return int(value)


def as_unsigned(value: Any) -> int:
    """In compiled code, 64 bits with no sign. In Python, an integer of any size, or an array."""
    return cast(int, value) if isinstance(value, np.ndarray) else int(value)


def as_signed(value: int) -> int:
    """Undoes that."""
    return value


def indices(count: int) -> Indices:
    """0, 1, 2 and so on. A few are given as a tuple, since the compiler knows a tuple's length
    and so can unroll a loop over it."""
    return tuple(range(count)) if count <= 16 else np.arange(count)


class Kernel[**P, R]:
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

    @property
    def is_on_disk(self) -> bool:
        """Whether it is in Numba's usual cache. Asking Numba would mean importing it."""
        beside_source = Path(self._function.__code__.co_filename).with_name("__pycache__")
        folder = Path(os.environ.get("NUMBA_CACHE_DIR") or beside_source)
        python = f"py{sys.version_info.major}{sys.version_info.minor}"
        return any(folder.rglob(f"*.{self._cache_name}-*.{python}*.nbi"))

    def in_python(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(all="ignore"):  # As compiled code does.
            return self._function(*args, **kwargs)

    def for_work(self, work: int) -> Callable[P, R]:
        return self if self.is_worth_compiling(work) else self.in_python

    def is_worth_compiling(self, work: int) -> bool:
        """Not for as long as the work asked of this kernel in a second stays small."""
        if (now := time.monotonic()) > self._counted_since + 1:
            self._recent_work, self._counted_since = 0, now
        self._recent_work += work
        # While another thread compiles, a small job is better off not queueing behind it.
        so_far = work if _compiling.locked() else self._recent_work
        return self.is_compiled or so_far > SMALL_JOB

    def compile(self, *args: Any) -> Callable[P, R]:
        """Compile for arguments like these, or load the result of having done so before."""
        with _compiling:
            if self._compiled is None:
                self._compiled = self._build_somehow(args)
            return self._compiled

    @property
    def _cache_name(self) -> str:
        """Without the digest, Numba would not notice an edit to a helper in another file. Without
        the variant, two processes compiling different closures would fight over one index."""
        variant = re.sub(r"\W", "_", self._variant)
        return f"{self._function.__name__}_{variant}_{_digest()}"

    def _build_somehow(self, args: tuple[Any, ...]) -> Any:
        if numba.config.DISABLE_JIT:
            return self.in_python
        with suppress(Exception):
            return self._build(args, self._cached)
        # The cache may be damaged, or have nowhere to be kept. A real mistake will only recur.
        _distrusts_cache.set()
        try:
            return self._build(args, self._cached, afresh=True)
        except RuntimeError, OSError:
            return self._build(args, cached=False)
        finally:
            _distrusts_cache.clear()

    def _build(self, args: tuple[Any, ...], cached: bool, afresh: bool = False) -> Any:
        _register_casts()
        while _unregistered:
            _register_helper(_unregistered.pop())
        self._function.__qualname__ = self._cache_name
        kernel = numba.njit(cache=cached, nogil=True, **_OPTIONS)(self._function)
        signature = tuple(numba.typeof(arg) for arg in args)
        # Our loops are mostly over a few actions. Optimizing them harder only takes longer.
        config = numba.config
        usual = config.OPT, config.LOOP_VECTORIZE
        config.OPT, config.LOOP_VECTORIZE = 1, False
        try:
            if afresh:
                kernel.recompile()  # Empties its cache.
            kernel.compile(signature)
        finally:
            config.OPT, config.LOOP_VECTORIZE = usual
        if cached and self._variant.startswith(OWN_PREFIX):
            files = Path(kernel.stats.cache_path).glob(f"*_{OWN_PREFIX}*")
            for old in sorted(files, key=lambda file: file.stat().st_mtime)[:-MOST_OWN_FILES]:
                old.unlink(missing_ok=True)
        return kernel


def _register_helper(helper: Any) -> None:
    """It is kept on disk too, so that each further method has only its own parts to compile."""

    def cached_copy(*types: Any) -> Any:
        if helper.__closure__ or _distrusts_cache.is_set():
            return None  # Numba then uses the uncached overload, below.
        twin = FunctionType(helper.__code__, helper.__globals__)
        twin.__qualname__ = f"{helper.__name__}_{_digest()}_{_hash(repr(types).encode())}"
        return twin

    options = _OPTIONS | {"forceinline": True}
    overload(helper, jit_options=options | {"cache": True}, strict=False)(cached_copy)
    overload(helper, jit_options=options, strict=False)(lambda *types: helper)


@cache
def _register_casts() -> None:
    """Each is one instruction, and so needs no function to be compiled for it."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], signature.args[0], signature.return_type)

    casts = {as_int: numba.int64, as_signed: numba.int64, as_unsigned: numba.uint64}
    for function, result in casts.items():
        type_callable(function)(lambda context, result=result: lambda value: result)
        lower_builtin(function, numba.types.Integer)(lower)


@cache
def _digest() -> str:
    package = Path(__file__).parent
    folders = ("mdp", "dp", "episodes", "agents")
    sources = sorted(path for folder in folders for path in (package / folder).rglob("*.py"))
    return _hash(b"".join(path.read_bytes() for path in sources))


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
