"""Reading a clone: its commits, trees, blobs and patches."""
