(module
  (func $margin (param $cost) (param $price) (result f64)
    (f64.sub (local.get $price) (local.get $cost))))
