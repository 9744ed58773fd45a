(module
  (func $place (param $row i32) (result i32)
    (local $start i32)
    (local.set $rowBytes (i32.mul (local.get $row) (i32.const 8)))
    (local.set $start (i32.add (local.get $rowBytes) (i32.const 64)))
    (local.get $start)))
