(module
  (func $fee (param $free i32) (param $rate f64) (result f64)
    (if (result f64)
      (local.get $free)
      (f64.const 0)
      (local.get $rate))
  ))
