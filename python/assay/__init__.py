"""Runs, compares and grades with the `assay` program, which decides everything."""
