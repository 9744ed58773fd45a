(module
  (func $pick (param $n i32) (result i32)
    (if (result i32)
      (i32.lt_u
        (local.get $n)
        (i32.const 8)
      )
    )
    (then
      (local.get $n)
    )
    (else
      (i32.const 0)
    )
  )
)
