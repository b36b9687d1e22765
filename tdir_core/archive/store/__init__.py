"""The database: its schema, its transactions, its disk and its earlier formats."""
