(module
  (func $raise (param $base i32) (param $times i32) (result i32)
    local.get $base
    local.get $times
    i32.shl)
  (func $scale (param $digits i32) (result i32)
    (local $unit i32)
    local.get $digits
    call $raise
    local.set $unit
    local.get $unit))
