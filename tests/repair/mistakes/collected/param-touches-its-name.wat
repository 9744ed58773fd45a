(module
  (func $area (param$w i32)(param $h i32)(result i32)
    (i32.mul (local.get $w) (local.get $h))))
