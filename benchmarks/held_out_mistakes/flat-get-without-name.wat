(module
  (func $square (param $side i32) (result i32)
    local.get $side
    local.get
    i32.mul))
