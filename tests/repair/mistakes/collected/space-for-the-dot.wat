(module
  (func $row (param $y i32) (result i32)
    (i32.mul
      (i32 const 12)
      (local.get $y))))
