"""Keeps the C library from hoarding freed memory. Only glibc needs this, or has the calls."""

import ctypes

_M_ARENA_MAX = -8  # From malloc.h.
_LIBC = ctypes.CDLL(None)


def share_one_heap() -> None:
    """Otherwise each thread keeps a heap as large as its own peak. Call it before any starts."""
    if hasattr(_LIBC, "mallopt"):
        _LIBC.mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """For after rare and large work, whose holes in the heap would otherwise stay resident."""
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
