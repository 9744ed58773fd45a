(module
  (global $RED i32 (i32.const 1))
  (func $is_red (param $side i32) (result i32)
    (i32.eq (local.get $side) (i32.const $RED))))
