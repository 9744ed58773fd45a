(module
​  (memory $board 1))
