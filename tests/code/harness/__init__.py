"""What the tests of the code share: builds, ways to call them, and the test vectors."""
