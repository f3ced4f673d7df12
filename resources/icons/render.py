"""Makes the PNG, ICO and ICNS icons from the SVG: `./run python resources/icons/render.py`."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SVG = Path(__file__).with_name("endgame-svm.svg")


def render(size: int) -> Image.Image:
    """Return the icon as a square image of `size` pixels."""
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG)).render(painter)
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))


if __name__ == "__main__":
    render(256).save(SVG.with_suffix(".png"), optimize=True)
    render(256).save(SVG.with_suffix(".ico"), append_images=[render(size) for size in (16, 24, 32, 48, 64, 128)])
    render(1024).save(SVG.with_suffix(".icns"), append_images=[render(size) for size in (32, 64, 128, 256, 512)])
