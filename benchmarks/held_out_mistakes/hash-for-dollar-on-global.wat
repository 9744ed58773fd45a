(module
  (global $LOW i32 (i32.const 1))
  (global #HIGH i32 (i32.const 2))
  (func (result i32)
    (i32.or (global.get $LOW) (global.get $HIGH))))
