"""Commands that build the project, and that write and check its test vectors."""
