(module
  (import "host" "won" (func $report_winner (param i32)))
  (func $end (param $who i32)
    (call $reprot_winner (local.get $who))))
