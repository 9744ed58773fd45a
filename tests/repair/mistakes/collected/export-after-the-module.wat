(module
  (func $push)
  (func $pop)
  (export "push" (func $push)))
  (export "pop" (func $pop))
