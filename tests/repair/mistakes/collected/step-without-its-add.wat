(module
  (func $advance (param $at i32) (result i32)
    (local.set $at (local.get $at) (i32.const 4))
    (local.get $at)))
