(module
  (func $twice (param $n i32) (result i32)
    (local.set $kept i32)
    (local.set $kept (local.get $n))
    (i32.add (local.get $kept) (local.get $kept))))
