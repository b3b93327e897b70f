"""What the Coq engine needs: its library, theories in Coq's syntax, and traces back from it."""
