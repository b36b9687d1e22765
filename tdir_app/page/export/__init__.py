"""The dialog that any Export button opens."""
