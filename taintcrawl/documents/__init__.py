"""From bytes to one tree, with its visible text, links and content."""
