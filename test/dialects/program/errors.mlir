// RUN: precast-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{expected 1 bounds, found 0}}
!b = !program.buffer<?xf32>

// -----

// expected-error @+1 {{the runtime cannot hold a buffer}}
!b = !program.buffer<?x4294967296xf32, bounds [4294967296]>

// -----

program.method @missing_extent {
  // expected-error @+1 {{there is an operand for each extent that is not constant}}
  %0 = program.alloc : <?xf32, bounds [4]>
  program.return
}

// -----

program.method @computed_input_extent {
  %n = program.scalar 2
  // expected-error @+1 {{expected each extent to be a program.symbol}}
  %0 = program.input "x"(%n) : <?xf32, bounds [4]>
  program.return
}

// -----

program.method @symbol_beyond_bound {
  %n = program.symbol "n" from 1 to 8
  // expected-error @+1 {{has a bound of 4, but "n" reaches 8}}
  %0 = program.input "x"(%n) : <?xf32, bounds [4]>
  program.return
}

// -----

program.method @empty_range {
  // expected-error @+1 {{expected 0 <= min <= max}}
  %n = program.symbol "n" from 3 to 2
  program.return
}

// -----

program.method @unbound_symbol {
  // expected-error @+1 {{is not an extent of any input}}
  %n = program.symbol "n" from 1 to 2
  program.return
}

// -----

program.method @unwritten_output {
  // expected-error @+1 {{is never written}}
  %0 = program.output "y" : <f32>
  program.return
}

// -----

program.method @misaligned_alloc {
  // expected-error @+1 {{expected an offset that is a multiple of 64, found 4}}
  %0 = program.alloc at 4 : <f32>
  program.return
}

// -----

program.method @view_overrun {
  %0 = program.alloc : <4xf32>
  // expected-error @+1 {{takes 8 bytes at 12 from a buffer of 16}}
  %1 = program.view %0 at 12 : <4xf32> to <2xf32>
  program.return
}

// -----

program.method @misaligned_view {
  %0 = program.alloc : <4xf32>
  // expected-error @+1 {{expected an offset that is a multiple of 4, found 2}}
  %1 = program.view %0 at 2 : <4xf32> to <2xf32>
  program.return
}

// -----

program.method @constant_type {
  // expected-error @+1 {{expected elements of type 'tensor<2xf32>'}}
  %0 = program.constant(dense<1.0> : tensor<3xf32>) : <2xf32>
  program.return
}

// -----

program.method @unknown_state {
  // expected-error @+1 {{refers to an unknown state @missing}}
  %0 = program.get_state @missing : <f32>
  program.return
}

// -----

program.state @s : !program.buffer<2xf32>
program.method @state_size {
  // expected-error @+1 {{takes 12 bytes at 0 from a buffer of 8}}
  %0 = program.get_state @s : <3xf32>
  program.return
}

// -----

!b = !program.buffer<2xf32>
program.method @writes_an_input {
  %x = program.input "x" : !b
  %v = program.view %x : !b to !b
  // expected-error @+1 {{output 0 is read-only}}
  program.kernel "tanh" ins(%x : !b) outs(%v : !b)
  program.return
}

// -----

program.method @unknown_kernel {
  // expected-error @+1 {{there is no portable kernel "guess"}}
  program.kernel "guess"
  program.return
}

// -----

program.method @unknown_delegate {
  // expected-error @+1 {{refers to an unknown delegate @missing}}
  program.call @missing[0]
  program.return
}

// -----

// expected-error @+1 {{expected a blob of bytes}}
program.delegate @d "cpu" dense<1.0> : tensor<2xf32>

// -----

program.method @repeated_name {
  %0 = program.input "x" : <f32>
  // expected-error @+1 {{repeats the name "x"}}
  %1 = program.scalar_input "x" int
  program.return
}

// -----

program.method @foreign_op {
  // expected-error @+1 {{is not an instruction}}
  %0 = graph.constant dense<1.0> : tensor<f32>
  program.return
}

// -----

// expected-error @+1 {{expected block arguments of type i64, found 'f32'}}
program.method @block_argument {
  program.return
^unused(%x: f32):
  program.return
}

// -----

program.method @range_of_a_float {
  // expected-error @+1 {{least and greatest values of an int}}
  %x = program.scalar_input "x" float {range = array<i64: 0, 1>}
  program.return
}

// -----

// expected-error @+1 {{expected bytes as data}}
program.delegate @d "npu" {data = dense<1.0> : tensor<2xf32>} dense<1> : tensor<2xi8>

// -----

program.method @f {
  // expected-error @+1 {{refers to an unknown delegate @npu}}
  %0 = program.is_available @npu
  program.return
}
