"""Components to run."""

from pathlib import Path

COMMAND = Path(__file__).with_name("command.wat")
CONNECT = Path(__file__).with_name("connect.wat")
MATH = """(component ;; é🙂
  (core module $unused (func (export "f")))
  (component $inner
    (core module $math
      (func $divide (param i32 i32) (result i32)
        (i32.div_u (local.get 0) (local.get 1)))
      (func (export "ratio") (param i32 i32) (result i32)
        (call $divide (local.get 0) (local.get 1)))
      (func $deep (export "deep") (call $deep)))
    (core instance $math (instantiate $math))
    ;; run: 84, 2
    (func (export "ratio") (param "top" u32) (param "bottom" u32) (result u32)
      (canon lift (core func $math "ratio")))
    (func (export "deep") (canon lift (core func $math "deep"))))
  (instance $inner (instantiate $inner))
  (core func $ratio (canon lower (func $inner "ratio")))
  (core module $outer
    (import "" "ratio" (func $ratio (param i32 i32) (result i32)))
    (func (export "inverse") (param i32) (result i32)
      (call $ratio (i32.const 100) (local.get 0))))
  (core instance $outer (instantiate $outer (with "" (instance (export "ratio" (func $ratio))))))
  (func $inverse (export "inverse") (param "n" u32) (result u32)
    (canon lift (core func $outer "inverse")))
  (export "my:math/all@1.0.0" (instance $inner)))
"""


def echo(value_type):
    """Returns a component whose `echo` takes a list of a type, and returns it."""
    return f"""(component
      (type $written {value_type})
      (export $t "t" (type $written))
      (core module $m
        (memory (export "memory") 1)
        (global $next (mut i32) (i32.const 8))
        (func (export "realloc") (param i32 i32 i32 i32) (result i32)
          (global.get $next)
          (global.set $next (i32.add (global.get $next) (i32.const 1024))))
        (func (export "echo") (param i32 i32) (result i32)
          (i32.store (i32.const 0) (local.get 0))
          (i32.store (i32.const 4) (local.get 1))
          (i32.const 0)))
      (core instance $i (instantiate $m))
      (alias core export $i "memory" (core memory $m))
      (alias core export $i "realloc" (core func $r))
      (func (export "echo") (param "all" (list $t)) (result (list $t))
        (canon lift (core func $i "echo") (memory $m) (realloc $r)))
      (func (export "say") (param "text" string) (result string)
        (canon lift (core func $i "echo") (memory $m) (realloc $r))))"""
