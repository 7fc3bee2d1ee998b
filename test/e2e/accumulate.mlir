// Adds `x` to itself until it has been counted `times` times, and adds the mean
// of the result's rows to a running total.

!rows = !program.buffer<?x4xf32, bounds [8]>
!row = !program.buffer<1x4xf32>

program.state @total : !row

program.method @forward {
  %n = program.symbol "n" from 1 to 8
  %x = program.input "x"(%n) : !rows
  %times = program.scalar_input "times" int
  %y = program.output "y"(%n) : !rows
  %running = program.output "running" : !row

  %zero = program.scalar 0
  %one = program.scalar 1
  %positive = program.compute less %zero, %times
  program.check %positive, "times must be positive"
  program.kernel "copy" ins(%x : !rows) outs(%y : !rows)
  program.jump ^test(%one, %zero, %one)

// The last two arguments step through Fibonacci's numbers.
^test(%count: i64, %older: i64, %newer: i64):
  %more = program.compute less %count, %times
  program.branch %more, ^body, ^done(%newer)

^body:
  %sum = program.alloc(%n) : !rows
  program.kernel "add" ins(%y, %x : !rows, !rows) outs(%sum : !rows)
  program.kernel "copy" ins(%sum : !rows) outs(%y : !rows)
  %next = program.compute add %count, %one
  %newest = program.compute add %older, %newer
  program.branch %next, ^test(%next, %newer, %newest), ^done(%zero)

^done(%fibonacci: i64):
  %mean = program.alloc : !row
  %total = program.get_state @total : !row
  program.kernel "reduce_mean" ins(%y : !rows) outs(%mean : !row) {ints = array<i64: 0>}
  program.kernel "add" ins(%total, %mean : !row, !row) outs(%running : !row)
  program.kernel "copy" ins(%running : !row) outs(%total : !row)
  program.scalar_output "fibonacci" int %fibonacci
  program.return
}
