"""The simulator process, the socket to it, and the messages on that socket."""
