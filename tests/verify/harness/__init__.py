"""Runs the IR under its Coq semantics and as compiled C, and verifies copies of the tree."""
