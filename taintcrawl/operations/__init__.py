"""Running taintcrawl over time and over machines, and taking its data out."""
