;; Writes its arguments, its variables' names, its folders and its input, each on a line.
;; With one argument it fails, with two it exits with an error, and with three it never ends.
(component
  (import "wasi:io/error@0.2.0" (instance $errors (export "error" (type (sub resource)))))
  (alias export $errors "error" (type $error))
  (import "wasi:io/streams@0.2.0" (instance $streams
    (export "input-stream" (type $in (sub resource)))
    (export "output-stream" (type $out (sub resource)))
    (export "error" (type $e (eq $error)))
    (type $cases (variant (case "last-operation-failed" (own $e)) (case "closed")))
    (export "stream-error" (type $failure (eq $cases)))
    (export "[method]input-stream.blocking-read"
      (func (param "self" (borrow $in)) (param "len" u64) (result (result (list u8) (error $failure)))))
    (export "[method]output-stream.blocking-write-and-flush"
      (func (param "self" (borrow $out)) (param "contents" (list u8)) (result (result (error $failure)))))))
  (alias export $streams "input-stream" (type $in))
  (alias export $streams "output-stream" (type $out))
  (import "wasi:cli/stdin@0.2.0" (instance $stdin
    (export "input-stream" (type $t (eq $in))) (export "get-stdin" (func (result (own $t))))))
  (import "wasi:cli/stdout@0.2.0" (instance $stdout
    (export "output-stream" (type $t (eq $out))) (export "get-stdout" (func (result (own $t))))))
  (import "wasi:cli/environment@0.2.0" (instance $environment
    (export "get-arguments" (func (result (list string))))
    (export "get-environment" (func (result (list (tuple string string)))))))
  (import "wasi:cli/exit@0.2.0" (instance $exit (export "exit" (func (param "status" (result))))))
  (import "wasi:filesystem/types@0.2.0" (instance $files (export "descriptor" (type (sub resource)))))
  (alias export $files "descriptor" (type $descriptor))
  (import "wasi:filesystem/preopens@0.2.0" (instance $preopens
    (export "descriptor" (type $t (eq $descriptor)))
    (export "get-directories" (func (result (list (tuple (own $t) string)))))))

  (core module $heap
    (memory (export "memory") 1)
    (data (i32.const 32) "\n")
    (global $next (mut i32) (i32.const 64))
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (global.get $next)
      (global.set $next
        (i32.and (i32.add (i32.add (global.get $next) (local.get 3)) (i32.const 7)) (i32.const -8)))))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $m))
  (alias core export $heap "realloc" (core func $r))
  (core func $arguments (canon lower (func $environment "get-arguments") (memory $m) (realloc $r)))
  (core func $variables (canon lower (func $environment "get-environment") (memory $m) (realloc $r)))
  (core func $folders (canon lower (func $preopens "get-directories") (memory $m) (realloc $r)))
  (core func $stdin (canon lower (func $stdin "get-stdin")))
  (core func $stdout (canon lower (func $stdout "get-stdout")))
  (core func $read
    (canon lower (func $streams "[method]input-stream.blocking-read") (memory $m) (realloc $r)))
  (core func $write
    (canon lower (func $streams "[method]output-stream.blocking-write-and-flush") (memory $m)))
  (core func $exit (canon lower (func $exit "exit")))

  (core module $main
    (import "heap" "memory" (memory 1))
    (import "" "arguments" (func $arguments (param i32)))
    (import "" "variables" (func $variables (param i32)))
    (import "" "folders" (func $folders (param i32)))
    (import "" "stdin" (func $stdin (result i32)))
    (import "" "stdout" (func $stdout (result i32)))
    (import "" "read" (func $read (param i32 i64 i32)))
    (import "" "write" (func $write (param i32 i32 i32 i32)))
    (import "" "exit" (func $exit (param i32)))
    (func $line (param $string i32)
      (call $write
        (call $stdout) (i32.load (local.get $string)) (i32.load offset=4 (local.get $string))
        (i32.const 16))
      (call $write (call $stdout) (i32.const 32) (i32.const 1) (i32.const 16)))
    ;; Writes a string of each element of the list at the address 0.
    (func $lines (param $offset i32) (param $size i32)
      (local $at i32)
      (loop $next
        (if (i32.lt_u (local.get $at) (i32.load (i32.const 4)))
          (then
            (call $line
              (i32.add
                (i32.add (i32.load (i32.const 0)) (local.get $offset))
                (i32.mul (local.get $at) (local.get $size))))
            (local.set $at (i32.add (local.get $at) (i32.const 1)))
            (br $next)))))
    (func $run (export "run") (result i32)
      (local $count i32)
      (call $arguments (i32.const 0))
      (local.set $count (i32.load (i32.const 4)))
      (call $lines (i32.const 0) (i32.const 8))
      (call $variables (i32.const 0))
      (call $lines (i32.const 0) (i32.const 16))
      (call $folders (i32.const 0))
      (call $lines (i32.const 4) (i32.const 12))
      (call $read (call $stdin) (i64.const 100) (i32.const 0))
      (if (i32.eqz (i32.load8_u (i32.const 0))) (then (call $line (i32.const 4))))
      (if (i32.eq (local.get $count) (i32.const 3)) (then (call $exit (i32.const 1))))
      (loop $ever (br_if $ever (i32.eq (local.get $count) (i32.const 4))))
      (i32.eq (local.get $count) (i32.const 2))))
  (core instance $main (instantiate $main
    (with "heap" (instance $heap))
    (with "" (instance
      (export "arguments" (func $arguments)) (export "variables" (func $variables))
      (export "folders" (func $folders)) (export "stdin" (func $stdin))
      (export "stdout" (func $stdout)) (export "read" (func $read))
      (export "write" (func $write)) (export "exit" (func $exit))))))
  (func $run (result (result)) (canon lift (core func $main "run")))
  (instance $cli (export "run" (func $run)))
  (export "wasi:cli/run@0.2.0" (instance $cli)))
