(module
  (func (export "one") (result i32)
    i32.const 1
  )
)wat2wasm one.wat --debug-names
