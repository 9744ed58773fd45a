(module
  (func $next (param $unit i32) (result i32)
    local.get $unit
    i32.const 16
    i32.
  ))
