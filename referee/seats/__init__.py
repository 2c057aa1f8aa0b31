"""What answers a request: a process or a person. Spawning and isolation."""
