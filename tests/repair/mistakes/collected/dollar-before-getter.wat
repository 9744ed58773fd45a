(module
  (global $MASK i32 (i32.const 3))
  (func $kind (param $cell i32) (result i32)
    (i32.and (local.get $cell) ($global.get $MASK))))
