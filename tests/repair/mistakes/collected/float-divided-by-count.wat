(module
  (memory 1)
  (func (export "mean") (param $out i32) (param $sum f64) (param $count i32)
    (f64.store
      (local.get $out)
      (f64.div (local.get $sum) (local.get $count)))))
