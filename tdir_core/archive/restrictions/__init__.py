"""What is kept from visitors, and the questions about that."""
