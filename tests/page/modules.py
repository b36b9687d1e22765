"""The page's own modules, for what would take a test many clicks."""


def call(page, module, function, *arguments):
    return page.evaluate(
        "async ([path, name, given]) => (await import(`./page/${path}`))[name](...given)",
        [module, function, list(arguments)],
    )


def search(page, parameters):
    call(page, "search/question.js", "search", parameters)


def show_tab(page, tab):
    call(page, "shared/tabs.js", "showTab", tab)


def open_photograph(page, photograph_id):
    call(page, "photograph/view.js", "openPhotograph", photograph_id)
