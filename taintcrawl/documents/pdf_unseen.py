"""A PDF page's characters that leave no mark: transparent, white, covered, clipped or off the page.

The page's objects tell which texts may be such. Only then is the page drawn, with and without them.
"""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

_Box = tuple[float, float, float, float]  # left, bottom, right, top
_BAND = 12  # points
_THICKEST_RULE = 3
_MOST_PIXELS = 1800  # along the longer side
_MAX_DEPTH = 8


class _Object(NamedTuple):
    handle: Any
    kind: int
    box: _Box
    order: int


def unseen_characters(page: Any, textpage: Any) -> set[int]:
    suspects = list(_suspects(page))
    if not suspects:
        return set()
    scale = min(2.0, _MOST_PIXELS / max(*page.get_size(), 1))
    whole = page.render(scale=scale, grayscale=True)
    for each in suspects:
        raw.FPDFPageObj_SetIsActive(each, False)
    without = page.render(scale=scale, grayscale=True)
    for each in suspects:
        raw.FPDFPageObj_SetIsActive(each, True)
    pixels, others, position = bytes(whole.buffer), bytes(without.buffer), whole.get_posconv(page)

    def leaves_a_mark(index: int) -> bool:
        left, bottom, right, top = textpage.get_charbox(index)
        xs, ys = zip(position.to_bitmap(left, bottom), position.to_bitmap(right, top), strict=True)
        start, end = max(min(xs), 0), min(max(xs) + 1, whole.width)
        rows = range(max(min(ys), 0), min(max(ys) + 1, whole.height)) if start < end else ()
        lines = (slice(row * whole.stride + start, row * whole.stride + end) for row in rows)
        return any(pixels[line] != others[line] for line in lines)

    addresses = set(map(_address, suspects))
    return {
        index
        for index in range(textpage.count_chars())
        if _address(raw.FPDFText_GetTextObject(textpage, index)) in addresses and not leaves_a_mark(index)
    }


def _address(handle: Any) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value


def _suspects(page: Any) -> Iterator[Any]:
    handles = [raw.FPDFPage_GetObject(page, at) for at in range(raw.FPDFPage_CountObjects(page))]
    objects = [_Object(*each, order) for order, each in enumerate(_flattened(handles, pdfium.PdfMatrix(), 0))]
    sheet = page.get_bbox()
    areas: dict[int, list[_Object]] = defaultdict(list)  # by band of the page
    for each in filter(_is_area, objects):
        bottom, top = max(each.box[1], sheet[1]), min(each.box[3], sheet[3])
        for band in range(int(bottom // _BAND), int(min(top, bottom + 15_000) // _BAND) + 1):
            areas[band].append(each)
    for text in objects:
        if text.kind == raw.FPDF_PAGEOBJ_TEXT:
            left, bottom, right, top = text.box
            middle = (bottom + top) / 2
            around = [
                each
                for each in areas.get(int(middle // _BAND), ())
                if each.box[1] < middle < each.box[3] and each.box[0] < right and left < each.box[2]
            ]
            if _may_be_unseen(text, around, sheet):
                yield text.handle


def _may_be_unseen(text: _Object, around: list[_Object], sheet: _Box) -> bool:
    pictures = [each for each in around if each.kind == raw.FPDF_PAGEOBJ_IMAGE]
    colour = _colour(text.handle)
    if raw.FPDFTextObj_GetTextRenderMode(text.handle) == raw.FPDF_TEXTRENDERMODE_INVISIBLE or not colour[3]:
        return not pictures  # on a scan, it is the text that the picture shows
    if any(2 * _size(each.box) > _size(sheet) for each in pictures):
        return False
    if any(each.order > text.order for each in around) or not _is_within(text.box, sheet):
        return True
    background = (255, 255, 255) if not around else _colour(around[-1].handle)[:3]
    return (colour[:3] == background and not pictures) or _is_clipped(text.handle)


def _flattened(handles: list[Any], matrix: Any, depth: int) -> Iterator[tuple[Any, int, _Box]]:
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind != raw.FPDF_PAGEOBJ_FORM:
            box = matrix.on_rect(*_bounds(handle)) if depth else _bounds(handle)
            if math.isfinite(sum(box)):
                yield handle, kind, box
        elif depth < _MAX_DEPTH:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(handle, own)
            inner = [
                raw.FPDFFormObj_GetObject(handle, at) for at in range(raw.FPDFFormObj_CountObjects(handle))
            ]
            yield from _flattened(inner, pdfium.PdfMatrix.from_raw(own).multiply(matrix), depth + 1)


def _bounds(handle: Any) -> _Box:
    left, bottom, right, top = ctypes.c_float(), ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
    return left.value, bottom.value, right.value, top.value


def _is_area(part: _Object) -> bool:
    left, bottom, right, top = part.box
    if part.kind == raw.FPDF_PAGEOBJ_TEXT or min(right - left, top - bottom) <= _THICKEST_RULE:
        return False
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    return not raw.FPDFPath_GetDrawMode(part.handle, fill, stroke) or bool(fill.value)


def _is_clipped(text: Any) -> bool:
    """Whether the middle of its height lies outside a clipping path. A label cut off at the side is kept."""
    clip = raw.FPDFPageObj_GetClipPath(text)
    x, y = ctypes.c_float(), ctypes.c_float()
    for path in range(raw.FPDFClipPath_CountPaths(clip) if clip else 0):
        xs, ys = [], []
        for at in range(min(raw.FPDFClipPath_CountPathSegments(clip, path), 16)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, at), x, y)
            xs.append(x.value)
            ys.append(y.value)
        left, bottom, right, top = _bounds(text)
        if xs and not (min(ys) < (bottom + top) / 2 < max(ys) and min(xs) < right and left < max(xs)):
            return True
    return False


def _colour(handle: Any) -> tuple[int, ...]:
    """Red, green, blue and opacity."""
    parts = [ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(255)]
    raw.FPDFPageObj_GetFillColor(handle, *parts)
    return tuple(part.value for part in parts)


def _size(box: _Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _is_within(box: _Box, outer: _Box) -> bool:
    return outer[0] <= box[0] and outer[1] <= box[1] and box[2] <= outer[2] and box[3] <= outer[3]
