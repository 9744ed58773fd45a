(module
  (func $bytes (param $words i32) (result i32)
    (i32.mu
      (local.get $words)
      (i32.const 4))))
