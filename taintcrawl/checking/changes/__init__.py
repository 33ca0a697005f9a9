"""What a watch compares, how two versions differ, and whether that is minor."""
