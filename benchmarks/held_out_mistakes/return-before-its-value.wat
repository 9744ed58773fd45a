(module
  (func $part (param $which i32) (param $x f64) (result f64)
    (if (local.get $which)
      (then return (f64.neg (local.get $x)))
    )
    (local.get $x)))
