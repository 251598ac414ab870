"""Keeps the C library's heap small and steady. Only glibc needs this, or has the calls."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # From malloc.h.
# Bytes. A 5-megapixel mosaic reuses the heap's pages, which is quicker than mapping new ones.
# A BGR frame does not: small blocks split its hole, and the heap grew by a frame and a half.
_LARGEST_BLOCK = 12_000_000
_LIBC = ctypes.CDLL(None)


def share_one_heap() -> None:
    """Call it before any thread starts, or each keeps a heap as large as its own peak."""
    if hasattr(_LIBC, "mallopt"):
        _LIBC.mallopt(_M_ARENA_MAX, 1)
        _LIBC.mallopt(_M_MMAP_THRESHOLD, _LARGEST_BLOCK)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, _LARGEST_BLOCK)


def release_free_memory() -> None:
    """For after rare and large work, whose holes in the heap would otherwise stay resident."""
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
