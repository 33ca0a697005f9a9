"""Figures: making one from a cell, a sentence or a record, finding it again, and judging its successor."""
