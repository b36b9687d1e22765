"""The JSON HTTP API. It asks the same `Archive`, with the same access, as the page does."""

from fastapi import APIRouter, Depends

from tdir_app.api import editing, exporting, records, searching
from tdir_app.api.dependencies import check_parameters

for_anyone = APIRouter(prefix="/api", dependencies=[Depends(check_parameters)])
for _module in (searching, records, exporting):
    for_anyone.include_router(_module.router)

for_editors = APIRouter(prefix="/api", dependencies=[Depends(check_parameters)])
for_editors.include_router(editing.router)
