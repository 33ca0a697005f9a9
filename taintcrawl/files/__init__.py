"""`taintcrawl files`: the markers in files and folders, checked against a lock file in place of a store."""
