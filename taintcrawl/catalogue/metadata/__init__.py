"""Metadata in its many notations, read as RDF triples. All of it runs in a worker."""
