"""Where the dependency calls the user's code: overrides, monkey-patches, callbacks and classes in specs."""
