"""Finds the slip behind some errors by trying small edits. See docs/developers/repairs.md."""
