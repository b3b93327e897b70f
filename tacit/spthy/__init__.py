"""Reading Tamarin theories: text, then parse tree, then checked syntax."""
