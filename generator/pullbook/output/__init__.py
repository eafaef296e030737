"""Writing generated files: only ours, only when they change, and safely if interrupted."""
