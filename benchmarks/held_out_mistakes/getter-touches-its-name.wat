(module
  (func $bump (param $i i32) (result i32)
    (i32.add (local.get$i) (i32.const 1))))
