"""What stands around the tabs: the masthead, downloads and the ticked photographs."""
