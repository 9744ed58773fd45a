"""Running components. Wasmtime links and calls them; we read values, and place traps."""
