(module
  (func $is_two (param $n i32) (result i32)
    (i32.eq (local.get $n) ($i32.const 2))))
