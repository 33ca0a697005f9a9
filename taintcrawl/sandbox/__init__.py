"""Worker processes that read untrusted documents with untrusted selectors, and can be killed."""
