"""The IR in Coq, and `make verify`, which checks the theorems of proofs/Code/ about it."""
