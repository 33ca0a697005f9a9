"""What a page shows in each slot: figures, calculations and tables, and when an author's own text stands."""
