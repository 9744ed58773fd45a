(module
  (global $player (mut i32) (i32.const 0))
  (func $whose (result i32)
    (local.get $player)
  ))
