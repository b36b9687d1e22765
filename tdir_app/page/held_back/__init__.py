"""The tab Held back: what TDIR hides from visitors because it cannot tell, for an editor to say."""
