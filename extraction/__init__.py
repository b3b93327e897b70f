"""The extractor: hacspec and Jasmin, through one typed IR, to C."""
