(module
  (func $back (param $at i32)
    (loop $more
      local.get $at
      i32.const 1
      i32.sub
      local.tee $at
      local.get $at
      br_if $more
    )))
