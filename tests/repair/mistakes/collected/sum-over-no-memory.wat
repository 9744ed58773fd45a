(module
  (func $total (param $at i32) (param $sum i32) (result i32)
    (i32.add
      (local.get $sum)
      (i32.load (local.get $at)))))
