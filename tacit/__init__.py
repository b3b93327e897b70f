"""Tacit: proofs about post-quantum and signature-free TLS, and its verified C."""
