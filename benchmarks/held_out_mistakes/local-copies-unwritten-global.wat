(module
  (func $middle (result i32)
    (local $width i32)
    (local.set $width (global.get $width))
    (i32.shr_u (local.get $width) (i32.const 1))))
