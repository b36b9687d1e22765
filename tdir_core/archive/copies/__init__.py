"""Pictures that the archive holds more than once."""
