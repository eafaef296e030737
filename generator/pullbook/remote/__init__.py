"""The only code that uses the network. It fills the seeds folder and the clones, so builds stay offline."""
