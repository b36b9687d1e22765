"""An archive on disk. Each folder is one subject, and imports only those of lower layers."""
