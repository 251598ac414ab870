"""LittleCMS's parser of CGATS.17, as an independent reader."""

import ctypes
import ctypes.util
from ctypes import POINTER, c_char_p, c_double, c_int, c_uint32, c_void_p

LIBRARY = ctypes.util.find_library("lcms2")
_SIGNATURES = {
    "cmsIT8LoadFromMem": (c_void_p, [c_void_p, c_char_p, c_uint32]),
    "cmsIT8Free": (None, [c_void_p]),
    "cmsIT8GetSheetType": (c_char_p, [c_void_p]),
    "cmsIT8GetProperty": (c_char_p, [c_void_p, c_char_p]),
    "cmsIT8GetPropertyDbl": (c_double, [c_void_p, c_char_p]),
    "cmsIT8EnumDataFormat": (c_int, [c_void_p, POINTER(POINTER(c_char_p))]),
    "cmsIT8GetDataRowCol": (c_char_p, [c_void_p, c_int, c_int]),
}


def read_cgats(text, *keywords):
    """The sheet's type, the values of the keywords, and the sets. None if it is refused."""
    lcms = ctypes.CDLL(LIBRARY)
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(lcms, name)
        function.restype, function.argtypes = result, arguments
    content = text.encode()
    if not (sheet := lcms.cmsIT8LoadFromMem(None, content, len(content))):
        return None
    try:
        names = POINTER(c_char_p)()
        fields = [names[i].decode() for i in range(lcms.cmsIT8EnumDataFormat(sheet, names))]
        sets = [
            {f: lcms.cmsIT8GetDataRowCol(sheet, row, i).decode() for i, f in enumerate(fields)}
            for row in range(int(lcms.cmsIT8GetPropertyDbl(sheet, b"NUMBER_OF_SETS")))
        ]
        values = [(lcms.cmsIT8GetProperty(sheet, key.encode()) or b"").decode() for key in keywords]
        return lcms.cmsIT8GetSheetType(sheet).decode(), values, sets
    finally:
        lcms.cmsIT8Free(sheet)
