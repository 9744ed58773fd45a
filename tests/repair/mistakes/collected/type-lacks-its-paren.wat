(module
  (type $gives (func (result i32))
  (global $slot i32 (i32.const 0)))
