(module
  (global $seed_int_32 (import "env" "seed") i32)
  (func (export "seed") (result i32)
    (global.get $seed_integer_32)))
