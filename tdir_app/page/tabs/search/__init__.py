from tdir_app.page.tabs import Tab
from tdir_app.page.tabs.search.tab import SearchTab

TAB = Tab("search", "Search", 10, lambda page, _: SearchTab(page).listen())
