"""Looking at sources and at stored evidence, without changing the store."""
