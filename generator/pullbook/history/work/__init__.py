"""Where a change's lines are, whatever the graph and the messages say."""
