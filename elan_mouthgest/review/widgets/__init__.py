"""The review window. It shows the state of a `Session` and passes keys on to it."""
