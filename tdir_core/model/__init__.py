"""What a picture shows and when it is from. Only training needs torch."""
