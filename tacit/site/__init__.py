"""`tacit report`: a finished run as a static site that needs no server, script or network."""
