"""The groups of jobs. Each is a function that takes a `Bench`."""
