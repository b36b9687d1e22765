"""Archives made from another: the demo, and a copy for the public."""
