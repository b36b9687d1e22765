"""Calling the scripts in static/editing/, which import one another as modules."""


def module_call(file: str, function: str) -> str:
    """For an event's `js`. The address is relative, so it holds wherever the page is mounted."""
    module = f'import(new URL("page/editing/{file}", location.href))'
    return f"() => {{ {module}.then((module) => module.{function}()); }}"
