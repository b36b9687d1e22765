"""The dialogs that show one photograph, or its copies."""
