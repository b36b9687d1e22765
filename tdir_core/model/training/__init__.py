"""Training a head, or a whole backbone. Only this needs torch."""
