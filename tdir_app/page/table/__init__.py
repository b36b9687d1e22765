"""The light table, where many photographs are dated and described at once."""
