(module
  (func $main
    (local $over i32)
    (call $set-up-board)
    (local.set $over (i32.const 0)))
  (start $main))
