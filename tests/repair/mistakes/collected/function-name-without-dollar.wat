(module
  (func isOdd (param $n i32) (result i32)
    (i32.and (local.get $n) (i32.const 1))))
