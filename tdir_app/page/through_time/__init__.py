"""The Through time tab: the search's subject in each decade, and how common it is."""
