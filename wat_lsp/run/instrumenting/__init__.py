"""What the debugger and the counter share: the places in code, and the adding of code there."""
