(module
  (memory 1)
  (func $grow (param $sum f64) (param $at i32) (result f64)
    (f64.add
      (local.get $sum)
      (i32.load (local.get $at)))))
