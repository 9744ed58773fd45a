(module
  (func $callee (result i32)
    (local $got i32)
    local.set $got
    i32.const 7))
