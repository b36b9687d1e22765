"""Learning from the archive's own dates, and measuring how well that went."""
