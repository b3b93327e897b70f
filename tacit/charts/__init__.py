"""From a trace that Coq has checked to a sequence chart, in the terminal or as SVG."""
