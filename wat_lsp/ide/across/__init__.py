"""The editing features whose answers reach into other files."""
