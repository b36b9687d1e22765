"""The top of the page: the archive, its counts, and who is signed in."""

import gradio as gr

from tdir_app.page.shared.markup import notice, render
from tdir_app.web.access import Access
from tdir_core import TdirError


def masthead(access: Access, sign_in: str, request: gr.Request) -> str:
    key = access.key(request)
    try:
        archive = access.archive(request)
    except TdirError as error:
        return notice(str(error), "problem")
    return render(
        "shell/masthead.html",
        refs=access.refs(),
        key=key,
        **vars(archive.counts()),
        questions=access.editor and archive.held_back.count_questions(),
        demo=archive.is_demo,
        warning=access.registry.warning(key) if access.editor else "",
        editor=access.editor,
        sign_in=sign_in,
        user=access.user(request),
        visitors_see_it=key == access.registry.first.key,
    )
