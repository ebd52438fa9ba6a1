# The local backend.
