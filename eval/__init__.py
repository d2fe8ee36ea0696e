"""Topics, runs and measures for NTCIR-12 and ARQMath."""
