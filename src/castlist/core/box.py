"""A rectangle in a picture."""

from typing import NamedTuple

# EXIF orientation -> what shows the stored picture upright: (transpose, then mirror x, mirror y).
_TO_UPRIGHT = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}
_INVERSE = {6: 8, 8: 6}


class Box(NamedTuple):
    """The top-left corner and the size, as fractions of the upright picture's width and height."""

    x: float
    y: float
    w: float
    h: float

    @property
    def area(self) -> float:
        return self.w * self.h

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    def intersection(self, other: "Box") -> float:
        """The area that both boxes cover."""
        w = min(self.x + self.w, other.x + other.w) - max(self.x, other.x)
        h = min(self.y + self.h, other.y + other.h) - max(self.y, other.y)
        return max(w, 0.0) * max(h, 0.0)

    def iou(self, other: "Box") -> float:
        """Intersection over union."""
        shared = self.intersection(other)
        return shared / (self.area + other.area - shared) if shared else 0.0

    def pixels(self, width: int, height: int) -> tuple[int, int, int, int]:
        x, y, w, h = self
        return round(x * width), round(y * height), round(w * width), round(h * height)

    def upright(self, orientation: int) -> "Box":
        """Move a box on the picture as stored to where it shows under this EXIF orientation."""
        transpose, mirror_x, mirror_y = _TO_UPRIGHT[orientation]
        x, y, w, h = (self.y, self.x, self.h, self.w) if transpose else self
        return Box(1 - x - w if mirror_x else x, 1 - y - h if mirror_y else y, w, h)

    def stored(self, orientation: int) -> "Box":
        """The inverse of `upright`."""
        return self.upright(_INVERSE.get(orientation, orientation))
