(module
  (func $spin
    (local $i i32)
    (loop $again
      (local.set $i (i32.add (local.get $i) (i32.const 1)))
      (br_if $again (i32.lt (local.get $i) (i32.const 60))))))
