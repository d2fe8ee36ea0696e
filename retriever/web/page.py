"""The search page's routes."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

STATIC = Path(__file__).with_name("static")

_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'"

router = APIRouter(include_in_schema=False)


@router.get("/")
def page() -> FileResponse:
    return FileResponse(STATIC / "index.html", headers={"Content-Security-Policy": _POLICY})
