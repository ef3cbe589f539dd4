"""One algorithm to a file. Each yields its steps without end; when to stop is not its job."""
