(module
  (import "host" "moved" (func $tell_moved (param i32 i32)))
  (func $finish (param $x i32) (param $y i32)
    (call $tell_moved (local.get $x) (local.get $y))
    (call $tell_finished (local.get $x) (local.get $y))))
