"""What the user runs: the versions that their files pin, and what their code uses."""
