"""What an upgrade does to the user's code. `upgrade.check_upgrade` is the one way in."""
