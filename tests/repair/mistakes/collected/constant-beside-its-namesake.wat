(module
  (global $TAU f64 (f64.const 6.283185))
  (func $turns (param $angle f64) (result f64)
    (f64.div (local.get $angle) (global.get $TAU)))
  (func $quarters (param $angle f64) (result f64)
    (f64.div (local.get $angle) (global.get $TAU_4))))
