"""Counting the instructions that a program executes, for profiles and coverage."""
