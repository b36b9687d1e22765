"""What is written on photographs, and which back is whose."""
