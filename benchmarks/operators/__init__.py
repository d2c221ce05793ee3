"""The operators that are measured. Each runs in a process and an environment of its own."""
