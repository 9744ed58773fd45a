;; Starts to connect to a port of this machine.
(component
  (import "wasi:sockets/network@0.2.0" (instance $types
    (export "network" (type (sub resource)))
    (type $codes (enum "unknown" "access-denied" "not-supported" "invalid-argument" "out-of-memory"
      "timeout" "concurrency-conflict" "not-in-progress" "would-block" "invalid-state"
      "new-socket-limit" "address-not-bindable" "address-in-use" "remote-unreachable"
      "connection-refused" "connection-reset" "connection-aborted" "datagram-too-large"
      "name-unresolvable" "temporary-resolver-failure" "permanent-resolver-failure"))
    (export "error-code" (type (eq $codes)))
    (type $families (enum "ipv4" "ipv6"))
    (export "ip-address-family" (type (eq $families)))
    (type $four (record (field "port" u16) (field "address" (tuple u8 u8 u8 u8))))
    (export "ipv4-socket-address" (type $v4 (eq $four)))
    (type $six (record (field "port" u16) (field "flow-info" u32)
      (field "address" (tuple u16 u16 u16 u16 u16 u16 u16 u16)) (field "scope-id" u32)))
    (export "ipv6-socket-address" (type $v6 (eq $six)))
    (type $either (variant (case "ipv4" $v4) (case "ipv6" $v6)))
    (export "ip-socket-address" (type (eq $either)))))
  (alias export $types "network" (type $network))
  (alias export $types "error-code" (type $code))
  (alias export $types "ip-address-family" (type $family))
  (alias export $types "ip-socket-address" (type $address))
  (import "wasi:sockets/instance-network@0.2.0" (instance $own
    (export "instance-network" (func (result (own $network))))))
  (import "wasi:sockets/tcp@0.2.0" (instance $tcp
    (export "tcp-socket" (type $socket (sub resource)))
    (export "[method]tcp-socket.start-connect"
      (func (param "self" (borrow $socket)) (param "network" (borrow $network))
        (param "remote-address" $address) (result (result (error $code)))))))
  (alias export $tcp "tcp-socket" (type $socket))
  (import "wasi:sockets/tcp-create-socket@0.2.0" (instance $create
    (export "create-tcp-socket"
      (func (param "address-family" $family) (result (result (own $socket) (error $code)))))))
  (core module $heap (memory (export "memory") 1))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $m))
  (core func $network (canon lower (func $own "instance-network")))
  (core func $create (canon lower (func $create "create-tcp-socket") (memory $m)))
  (core func $connect (canon lower (func $tcp "[method]tcp-socket.start-connect") (memory $m)))
  (core module $main
    (import "" "memory" (memory 1))
    (import "" "network" (func $network (result i32)))
    (import "" "create" (func $create (param i32 i32)))
    (import "" "connect"
      (func $connect (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
    (func (export "connect") (param $port i32) (result i32)
      (call $create (i32.const 0) (i32.const 0))
      (if (i32.load8_u (i32.const 0))
        (then
          (i32.store8 (i32.const 1) (i32.load8_u (i32.const 4)))
          (return (i32.const 0))))
      (call $connect (i32.load (i32.const 4)) (call $network) (i32.const 0) (local.get $port)
        (i32.const 127) (i32.const 0) (i32.const 0) (i32.const 1)
        (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0)
        (i32.const 0))
      (i32.const 0)))
  (core instance $main (instantiate $main
    (with "" (instance
      (export "memory" (memory $m)) (export "network" (func $network))
      (export "create" (func $create)) (export "connect" (func $connect))))))
  (func (export "connect") (param "port" u16) (result (result (error $code)))
    (canon lift (core func $main "connect") (memory $m))))
