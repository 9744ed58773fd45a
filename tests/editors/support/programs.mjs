// Programs that both editors run.
export const UPPER = `(module
  (memory 1)
  (func (export "upper") (param $at i32) (param $end i32)
    (loop $next
      (if (i32.ge_u (i32.load8_u (local.get $at)) (i32.const 97))
        (then
          (i32.store8 (local.get $at) (i32.sub (i32.load8_u (local.get $at)) (i32.const 32)))))
      (local.set $at (i32.add (local.get $at) (i32.const 1)))
      (br_if $next (i32.lt_u (local.get $at) (local.get $end))))))
`;
// Returns the number of bytes in its input, and echoes them.
export const READER = `(module
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (func (export "count") (result i32) (local $all i32)
    (loop $more
      (i64.store (i32.const 0) (i64.const 0x40_00000010))
      (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 4)))
      (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
      (local.set $all (i32.add (local.get $all) (i32.load (i32.const 4))))
      (br_if $more (i32.load (i32.const 4))))
    (local.get $all)))
`;
export const UPPER_SCRIPT = `(assert_return (invoke "upper" (i32.const 0) (i32.const 3)))\n`;
export const HANGING_SCRIPT = `(module (func (export "f")) (func (export "spin") (loop (br 0))))
(assert_trap (invoke "f") "")
(assert_return (invoke "spin"))
(assert_return (invoke "f"))
`;

/** Two files, of which the first writes a global and a byte for the second. */
export const COUNTER = {
  "counter.wat": `(module
  (memory (export "memory") 1)
  (global $count (mut i32) (i32.const 0))
  (func (export "bump")
    (global.set $count (i32.add (global.get $count) (i32.const 1)))
    (i32.store8 offset=16 (global.get $count) (i32.const 65))
    nop))
`,
  "main.wat": `(module
  (import "counter" "bump" (func $bump))
  (func (export "_start") (result i32)
    call $bump
    call $bump
    i32.const 777))
`,
};
