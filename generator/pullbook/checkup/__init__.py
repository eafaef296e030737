"""`pullbook check`: from a folder of code, with no site, to what each of its upgrades breaks."""
