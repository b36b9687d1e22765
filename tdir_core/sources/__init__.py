"""What an archive brings: pictures, folders, catalogues and date texts."""
