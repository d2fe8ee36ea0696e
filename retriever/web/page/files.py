"""The search page's files."""

from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

_STATIC = Path(__file__).with_name("static")
_FONT = "ziamath/fonts/STIXTwoMath-Regular.ttf"
# Python asks Windows' registry for these, which may call a script plain text. A browser then refuses it.
_TYPES = {".js": "text/javascript", ".css": "text/css"}
# Drawn formulas carry the styles of their own boxes and rules.
_POLICY = (
    "default-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'"
)
_FRESH = {"Cache-Control": "no-cache"}  # or an upgrade could leave a browser with modules of two releases

router = APIRouter()


@router.get("/")
async def page() -> FileResponse:
    return FileResponse(
        _STATIC / "index.html", media_type="text/html", headers={"Content-Security-Policy": _POLICY, **_FRESH}
    )


@router.get("/static/math.ttf")
async def font() -> FileResponse:
    """The package is not imported, since that would load the font."""
    path = str(distribution("ziamath").locate_file(_FONT))
    return FileResponse(path, media_type="font/ttf", headers={"Cache-Control": "max-age=604800"})


@router.get("/static/{name}")
async def static(name: str) -> FileResponse:
    for path in _STATIC.iterdir():
        if path.name == name and path.suffix in _TYPES:
            return FileResponse(path, media_type=_TYPES[path.suffix], headers=_FRESH)
    raise HTTPException(404)
