"""Numbers, units, periods and labels, from text alone."""
