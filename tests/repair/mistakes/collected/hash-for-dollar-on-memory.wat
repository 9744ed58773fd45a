(module
  (memory #heap 1))
