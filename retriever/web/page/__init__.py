"""The search page: its `files`, and the routes for `searching` and `browsing`, which are not public."""

from fastapi import APIRouter

from . import browsing, files, searching

router = APIRouter(include_in_schema=False)
router.include_router(files.router)
router.include_router(searching.router, prefix="/api/page")
router.include_router(browsing.router, prefix="/api/page")
