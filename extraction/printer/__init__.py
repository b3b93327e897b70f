"""Prints the IR as C99, node for node. clang-format does the layout."""

from extraction.printer.module import print_module

__all__ = ["print_module"]
