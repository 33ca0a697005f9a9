"""Item pipelines, one job each: digest, extract, filter, store."""
