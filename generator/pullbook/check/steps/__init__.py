"""What each release on the way to an upgrade's target would do to the user's code."""
