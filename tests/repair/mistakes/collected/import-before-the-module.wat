(import "host" "show" (func $show (param i32)))
(module
  (func (call $show (i32.const 1))))
