"""One module for each tool set, with `register(server)`."""
