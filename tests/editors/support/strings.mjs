// A program whose first string has grown into the next.
export const GROWN = `(module
  (import "host" "print" (func $print (param i32 i32)))
  (memory (export "memory") 1)
  (data (i32.const 64) "total words: ")
  (data (i32.const 71) "unique")
  (func (export "main")
    (call $print (i32.const 64) (i32.const 7))
    (call $print (i32.const 71) (i32.const 6))
    nop))
`;
