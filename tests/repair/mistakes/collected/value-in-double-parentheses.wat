(module
  (func $half (result f32)
    (local $h f32)
    (local.set $h ((f32.div (f32.const 9) (f32.const 2))))
    (local.get $h)))
